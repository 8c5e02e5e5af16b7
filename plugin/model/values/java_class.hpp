#pragma once

#include <string>
#include <string_view>

namespace leakgate::model {

// From the JVM's spelling to the source's: `[B` to `byte[]`, `[Ljava/lang/String;` to
// `java.lang.String[]`. A lambda loses the address in its name, which differs between runs.
std::string JavaClassName(std::string_view internal_name);

// Arrays of primitive types are the JDK's too.
bool IsJdkClass(std::string_view name);

// Whether it is what one of the JDK's collections is built from, such as `HashMap$Node[]`.
bool IsCollectionNode(std::string_view name);

}  // namespace leakgate::model
