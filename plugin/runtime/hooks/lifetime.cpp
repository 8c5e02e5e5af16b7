// Hooks for the calls that end a program without running its exit handlers, or start another
// program. The C library's exec functions call each other directly, so each needs a hook.
#include "runtime/hooks/lifetime.hpp"

#include <alloca.h>
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstddef>

#include "runtime/hooks/hook.hpp"
#include "runtime/platform/kernel.hpp"

namespace leakgate::runtime {
namespace {

using Strings = char* const*;

LEAKGATE_NEXT(next_exit, _exit);
LEAKGATE_NEXT(next_daemon, daemon);
LEAKGATE_NEXT(next_execve, execve);
LEAKGATE_NEXT(next_execvpe, execvpe);
LEAKGATE_NEXT(next_fexecve, fexecve);
LEAKGATE_NEXT(next_execveat, execveat);
LEAKGATE_NEXT(next_spawn, posix_spawn, "GLIBC_2.15");
LEAKGATE_NEXT(next_spawnp, posix_spawnp, "GLIBC_2.15");

[[gnu::always_inline]] inline void ExitAtOnce(int status) {
  EnsureStarted();
  if (lifetime_observer != nullptr) lifetime_observer->ends_abruptly(__builtin_frame_address(0));
  if (exit_observer.exits_at_once != nullptr) status = exit_observer.exits_at_once(status);
  next_exit.Call<void>(status);
}

template <typename... Arguments>
[[gnu::always_inline]] inline int Replace(const ProgramCall* call, const NextFunction& next,
                                          Arguments... arguments) {
  EnsureStarted();
  if (lifetime_observer == nullptr) return next.Call<int>(arguments...);
  lifetime_observer->may_be_replaced(call, __builtin_frame_address(0));
  const int result = next.Call<int>(arguments...);
  lifetime_observer->carries_on(call);
  return result;
}

// Calls start(call), with the variables that the observer adds. The longer environment is built on
// the stack: the child of a vfork shares its parent's heap.
template <typename Start>
[[gnu::always_inline]] inline int WithAddedVariables(ProgramCall call, Start start) {
  EnsureStarted();
  const Variables added =
      lifetime_observer != nullptr ? lifetime_observer->variables_to_add(call) : Variables{};
  if (added[0] != nullptr) {
    std::size_t count = 0;
    while (call.environment != nullptr && call.environment[count] != nullptr) ++count;
    auto** longer = static_cast<char**>(alloca((count + added.size() + 1) * sizeof(char*)));
    for (std::size_t index = 0; index < count; ++index) longer[index] = call.environment[index];
    for (char* variable : added) longer[count++] = variable;
    longer[count] = nullptr;
    call.environment = longer;
  }
  return start(call);
}

[[gnu::always_inline]] inline int ExecuteAsGiven(const NextFunction& next,
                                                 const ProgramCall& call) {
  // A shell calls execve for each directory of PATH in turn. The observer is not told of the
  // misses.
  const bool is_miss =
      lifetime_observer != nullptr && &next == &next_execve && kernel::Access(call.path) == -ENOENT;
  if (is_miss) return next.Call<int>(call.path, call.arguments, call.environment);
  return Replace(&call, next, call.path, call.arguments, call.environment);
}

[[gnu::always_inline]] inline int Execute(const NextFunction& next, const ProgramCall& given) {
  return WithAddedVariables(
      given, [&next](const ProgramCall& call)
                 __attribute__((always_inline)) { return ExecuteAsGiven(next, call); });
}

// Builds argv for execl and its kin on the stack: the child of a vfork shares its parent's heap.
int ExecuteList(const NextFunction& next, const char* path, char* first, va_list rest,
                bool has_environment) {
  va_list counted;
  va_copy(counted, rest);
  std::size_t count = 0;
  for (const char* word = first; word != nullptr; word = va_arg(counted, char*)) ++count;
  va_end(counted);
  auto** arguments = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  arguments[0] = first;
  for (std::size_t index = 1; index <= count; ++index) arguments[index] = va_arg(rest, char*);
  return Execute(next, {path, arguments, has_environment ? va_arg(rest, Strings) : environ});
}

int Spawn(const NextFunction& next, pid_t* result, const void* actions, const void* attributes,
          const ProgramCall& given) {
  pid_t own_result = 0;
  pid_t* child = result != nullptr ? result : &own_result;
  const int error = WithAddedVariables(given, [&](const ProgramCall& call) {
    return next.Call<int>(child, call.path, actions, attributes, call.arguments, call.environment);
  });
  if (error == 0 && lifetime_observer != nullptr) lifetime_observer->spawned(*child, given.path);
  return error;
}

const char* NameAmong(Strings arguments) {
  return arguments != nullptr && arguments[0] != nullptr ? arguments[0] : "";
}

}  // namespace

LEAKGATE_HOOK(_exit, void, PosixExit, (int status)) { ExitAtOnce(status); }
LEAKGATE_HOOK(_Exit, void, StandardExit, (int status)) { ExitAtOnce(status); }

LEAKGATE_HOOK(daemon, int, Daemon, (int keep_folder, int keep_streams)) {
  return Replace(nullptr, next_daemon, keep_folder, keep_streams);
}

LEAKGATE_HOOK(execve, int, Execve, (const char* path, Strings arguments, Strings environment)) {
  return Execute(next_execve, {path, arguments, environment});
}

LEAKGATE_HOOK(execvpe, int, Execvpe, (const char* name, Strings arguments, Strings environment)) {
  return Execute(next_execvpe, {name, arguments, environment});
}

LEAKGATE_HOOK(execv, int, Execv, (const char* path, Strings arguments)) {
  return Execute(next_execve, {path, arguments, environ});
}

LEAKGATE_HOOK(execvp, int, Execvp, (const char* name, Strings arguments)) {
  return Execute(next_execvpe, {name, arguments, environ});
}

LEAKGATE_HOOK(fexecve, int, Fexecve, (int file, Strings arguments, Strings environment)) {
  const ProgramCall call{NameAmong(arguments), arguments, environment};
  return Replace(&call, next_fexecve, file, arguments, environment);
}

LEAKGATE_HOOK(execveat, int, Execveat,
              (int folder, const char* path, Strings arguments, Strings environment, int flags)) {
  const ProgramCall call{path, arguments, environment};
  return Replace(&call, next_execveat, folder, path, arguments, environment, flags);
}

#define LEAKGATE_EXECUTE_LIST(symbol, next, has_environment)                        \
  LEAKGATE_HOOK(symbol, int, List_##symbol, (const char* path, char* first, ...)) { \
    va_list rest;                                                                   \
    va_start(rest, first);                                                          \
    const int result = ExecuteList(next, path, first, rest, has_environment);       \
    va_end(rest);                                                                   \
    return result;                                                                  \
  }

LEAKGATE_EXECUTE_LIST(execl, next_execve, false)
LEAKGATE_EXECUTE_LIST(execle, next_execve, true)
LEAKGATE_EXECUTE_LIST(execlp, next_execvpe, false)

LEAKGATE_HOOK(posix_spawn, int, SpawnByPath,
              (pid_t * child, const char* path, const void* actions, const void* attributes,
               Strings arguments, Strings environment)) {
  return Spawn(next_spawn, child, actions, attributes, {path, arguments, environment});
}

LEAKGATE_HOOK(posix_spawnp, int, SpawnByName,
              (pid_t * child, const char* name, const void* actions, const void* attributes,
               Strings arguments, Strings environment)) {
  return Spawn(next_spawnp, child, actions, attributes, {name, arguments, environment});
}

}  // namespace leakgate::runtime
