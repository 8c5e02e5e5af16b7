#include "check/explain/exception_clue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/stacks/user_stack.hpp"
#include "model/values/function_name.hpp"
#include "model/values/text.hpp"
#include "symbols/demangle.hpp"

namespace leakgate::check {
namespace {

// Outermost first.
std::vector<const model::Frame*> CallChain(const model::Stack& frames) {
  const model::StackOutline outline = model::Outline(frames);
  if (!outline.has_user_frames) return {};
  return {outline.frames.rbegin(), outline.frames.rend()};
}

// The innermost function that both allocated, directly or not, and later threw in the same call.
// Null if it caught the exception itself, or one of its callees did.
const model::Frame* UnwoundFunction(const model::Stack& allocation, const model::Stack& throwing,
                                    const std::string& catcher) {
  const auto allocated = CallChain(allocation);
  const auto thrown = CallChain(throwing);
  auto [in_allocation, in_throw] =
      std::mismatch(allocated.begin(), allocated.end(), thrown.begin(), thrown.end(),
                    [](const model::Frame* left, const model::Frame* right) {
                      return left->function == right->function && left->line == right->line &&
                             (left->line != 0 || left->offset == right->offset);
                    });
  const bool is_in_one_function = in_allocation != allocated.end() && in_throw != thrown.end() &&
                                  (*in_allocation)->function == (*in_throw)->function;
  if (!is_in_one_function) {
    // The two calls can share a line, as those of an initialiser list do.
    if (in_allocation == allocated.begin()) return nullptr;
    if ((*--in_allocation)->offset >= (*--in_throw)->offset) return nullptr;
  }
  const model::Frame& frame = **in_allocation;
  if (frame.function.empty() || frame.line > (*in_throw)->line) return nullptr;
  const auto catches = [&catcher](const model::Frame* each) { return each->function == catcher; };
  const bool is_caught_outside = std::any_of(thrown.begin(), in_throw, catches) &&
                                 std::none_of(in_throw, thrown.end(), catches);
  return is_caught_outside ? &frame : nullptr;
}

// The landing pad is in the function that caught, but can also serve the destructors of a function
// that was inlined there. The stack of the free is exact, unless a tail call has removed the frame
// or a std::exception_ptr has put the free off.
std::string CatchingFunction(StackNames& names, const runtime::CaughtException& caught) {
  const model::Stack& pad = names.FramesAt(RecordModuleAt(caught.landing_pad), caught.landing_pad);
  if (pad.empty()) return {};
  const std::vector<const model::Frame*> freeing =
      model::Outline(names.Frames(caught.catch_stack)).frames;
  const auto host = std::find_if(freeing.begin(), freeing.end(),
                                 [](const model::Frame* frame) { return !frame->inlined; });
  if (host != freeing.end() && (*host)->function == pad.back()->function)
    return freeing.front()->function;
  return model::Outline(pad).frames.front()->function;
}

}  // namespace

Unwinding ExplainException(StackNames& names, const runtime::Block& block,
                           model::Explanation& explanation) {
  runtime::MappedVector<runtime::CaughtException> exceptions;
  {
    const runtime::ScopedRuntime in_runtime;
    runtime::CopyExceptionsAfter(block, exceptions);
  }
  for (const runtime::CaughtException& caught : exceptions) {
    const model::Stack& throwing = names.Frames(caught.throw_stack);
    const model::Frame* unwound =
        UnwoundFunction(names.Frames(block.stack), throwing, CatchingFunction(names, caught));
    if (unwound == nullptr) continue;
    // GCC puts a star before the name of a type with internal linkage.
    const std::string symbol =
        "_ZTS" + std::string(model::WithoutPrefix(caught.type.data(), {"*"}));
    const std::string type = symbols::Demangle(symbol);
    const std::string function = model::BareName(unwound->function);
    explanation.clues.push_back(
        {fmt::format("While it was outstanding, an exception unwound through {}: {}, thrown",
                     function,
                     model::WithArticle(
                         model::ShortName(model::WithoutPrefix(type, {"typeinfo name for "})))),
         {*model::Outline(throwing).frames.front()}});
    const std::string name = model::UnqualifiedName(function);
    if (model::EndsWith("::" + function, fmt::format("::{0}::{0}", name))) {
      explanation.advice =
          "The destructor does not run when a constructor throws. Let a member that frees it own "
          "the "
          "block, such as a std::unique_ptr.";
      return Unwinding::kThroughConstructor;
    }
    explanation.advice = fmt::format(
        "If {} was to free it, let a local object own it, so that unwinding frees it too.",
        function);
    return Unwinding::kThroughFunction;
  }
  return Unwinding::kNone;
}

}  // namespace leakgate::check
