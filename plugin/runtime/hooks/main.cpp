// Notes where main's frame begins, and tells the observers when main starts and the program ends.
#include <cstdlib>

#include "runtime/hooks/blocking_call.hpp"
#include "runtime/hooks/leak_sanitizer.hpp"
#include "runtime/hooks/lifetime.hpp"
#include "runtime/platform/c_library.hpp"

namespace leakgate::runtime {
namespace {

using Main = int (*)(int, char**, char**);

LEAKGATE_NEXT(next_start_main, __libc_start_main);
Main programs_main = nullptr;
void (*finish_libraries)() = nullptr;

int EnterMain(int argc, char** argv, char** environment) {
  c_library.main_frame_top = AddressOf(__builtin_dwarf_cfa());
  if (lifetime_observer != nullptr) lifetime_observer->main_starts();
  return programs_main(argc, argv, environment);
}

// Wraps the loader's exit handler. The observer runs first, while a JVM or any other library can
// still be called.
void FinishProgram() {
  if (lifetime_observer != nullptr) lifetime_observer->exit_handlers_ran();
  HandBackToLeakSanitizer();
  if (finish_libraries != nullptr) finish_libraries();
}

void TellThatLibrariesFinished(int status, void* /*argument*/) {
  if (exit_observer.libraries_finished != nullptr) exit_observer.libraries_finished(status);
}

}  // namespace

LEAKGATE_HOOK(__libc_start_main, int, StartMain, (Main main, LEAKGATE_WORDS_6(Word))) {
  programs_main = main;
  // The option `children` sets the observer only when the tests begin.
  const bool is_observed = ShouldTrack() || lifetime_observer != nullptr;
  if (is_observed) {
    // Before the loader's handler is registered, so that it runs after that.
    on_exit(TellThatLibrariesFinished, nullptr);
    finish_libraries = PointerTo<void()>(word5);
    word5 = static_cast<Word>(AddressOf(&FinishProgram));
  }
  return next_start_main.Call<int>(is_observed ? EnterMain : main, LEAKGATE_WORDS_6());
}

}  // namespace leakgate::runtime
