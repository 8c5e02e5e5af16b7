#pragma once

// Text and class files pass between Java and the agent as arrays of bytes.

#include <jni.h>

#include <string>
#include <string_view>

namespace leakgate::jvm {

inline std::string TextFrom(JNIEnv* env, jbyteArray bytes) {
  const jsize size = env->GetArrayLength(bytes);
  std::string text(size, '\0');
  env->GetByteArrayRegion(bytes, 0, size, reinterpret_cast<jbyte*>(text.data()));
  return text;
}

// Null if `text` is empty.
inline jbyteArray ToBytes(JNIEnv* env, std::string_view text) {
  const auto size = static_cast<jsize>(text.size());
  jbyteArray bytes = size == 0 ? nullptr : env->NewByteArray(size);
  if (bytes != nullptr) {
    env->SetByteArrayRegion(bytes, 0, size, reinterpret_cast<const jbyte*>(text.data()));
  }
  return bytes;
}

}  // namespace leakgate::jvm
