#pragma once

#include <jni.h>

#include <string>
#include <string_view>

namespace leakgate::jvm {

// As in source code: `java.util.Map$Entry`, `long[]`.
std::string NameOfClass(jclass type);

// `org/sqlite/core/DB.java`, or empty if the class does not say.
std::string SourceFileOf(jclass type);

// Both take the name of a class or of a method.
bool IsJdkName(std::string_view name);
bool IsApplicationName(std::string_view name);  // Neither the JDK's nor a test framework's.

}  // namespace leakgate::jvm
