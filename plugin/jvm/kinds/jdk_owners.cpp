#include "jvm/kinds/jdk_owners.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "model/values/text.hpp"
#include "runtime/hooks.hpp"

namespace leakgate::jvm {

JdkOwner JdkOwnerOf(runtime::StackId stack) {
  constexpr std::array<std::pair<std::string_view, JdkOwner>, 4> kOwners{{
      {"java.nio.DirectByteBuffer.<init>", JdkOwner::kDirectBuffer},
      {"jdk.internal.foreign.", JdkOwner::kArena},
      {"java.util.zip.Deflater.init", JdkOwner::kZlibStream},
      {"java.util.zip.Inflater.init", JdkOwner::kZlibStream},
  }};
  constexpr int kFramesToOwner = 3;
  for (int frames = 0; frames < kFramesToOwner && stack != runtime::kEmptyStack; ++frames) {
    const runtime::StackNode& node = runtime::stack_depot[stack];
    if (!node.is_java_frame()) break;
    const std::string_view method = runtime::upcall::NameOfJavaFrame(node.java_frame()).function;
    for (const auto& [prefix, owner] : kOwners) {
      if (model::StartsWith(method, prefix)) return owner;
    }
    stack = node.caller;
  }
  return JdkOwner::kNone;
}

}  // namespace leakgate::jvm
