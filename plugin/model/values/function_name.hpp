#pragma once

#include <string>
#include <string_view>

namespace leakgate::model {

// What a test body is called if its framework gives it only a number. Where the test is known, its
// name follows, as in `TEST_CASE("a cache is empty")`, and such a name is already bare.
inline constexpr std::string_view kNumberedTestBody = "TEST_CASE";
inline constexpr std::string_view kNamedTestBody = "TEST_CASE(\"";

// Without what a compiler appends to a copy or a part of a function, such as `.isra.0` or `.cold`.
std::string_view WithoutCloneSuffix(std::string_view name);

// The qualified name alone, spelled the same whichever compiler and optimisation level produced
// it: no return type, parameters, template arguments, ABI tags, anonymous namespaces, lambda
// numbers or clone suffixes. `void ns::Box<int>::Put<char>(char) [clone .cold]` is `ns::Box::Put`.
std::string BareName(std::string_view function);

// The last component of the bare name.
std::string UnqualifiedName(std::string_view function);

// The signature as a programmer would write it: `std::string`, and no default allocators.
std::string ReadableName(std::string_view function);

// As ReadableName, but long template arguments become `<...>`, and Abseil's version is left out.
std::string ShortName(std::string_view name);

// `A<B>` for `Box<A<B>, C>::Put`. Empty if the name has no template arguments.
std::string_view FirstTemplateArgument(std::string_view name);

}  // namespace leakgate::model
