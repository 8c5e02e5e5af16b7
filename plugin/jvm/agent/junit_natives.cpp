// The native methods of leakgate.junit.Library. They drive the session as the GoogleTest listener
// does.
#include <jni.h>
#include <leakgate/abi.h>

#include <array>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "check/session/with_session.hpp"
#include "jvm/agent/exit_status.hpp"
#include "jvm/agent/java_bytes.hpp"
#include "jvm/heap/heap_walk.hpp"
#include "runtime/basics.hpp"

namespace leakgate::jvm {
namespace {

using check::Failure;
using check::InternalWork;
using check::Session;
using check::WithSession;
using model::Kind;

bool has_judged_rounds = false;

// Collects leakgate's output for Java to print. Build tools use a test JVM's stdout for their own
// protocol, and show only what Java code prints.
struct Console {
  static Console& Get() {
    static auto* console = new Console;
    return *console;
  }

  static ssize_t Write(void* console, const char* bytes, std::size_t size) {
    static_cast<Console*>(console)->text.append(bytes, size);
    return static_cast<ssize_t>(size);
  }

  std::string text;
  std::FILE* stream = fopencookie(this, "w", {nullptr, Write, nullptr, nullptr});
};

std::string Joined(const std::vector<Failure>& failures) {
  std::string text;
  for (const Failure& failure : failures)
    text += (text.empty() ? "" : "\n\n") + failure.text.message;
  return text;
}

bool HasKindWithRounds(model::KindSet kinds) {
  return kinds.Has(Kind::kGrowing) || kinds.Has(Kind::kJava);
}

std::string BeginRun(const std::string& packed_settings, bool every_class) {
  std::vector<leakgate_setting> settings;
  for (std::size_t name = 0; name < packed_settings.size();) {
    const std::size_t value = packed_settings.find('\0', name) + 1;
    settings.push_back({&packed_settings[name], &packed_settings[value]});
    name = packed_settings.find('\0', value) + 1;
  }
  if (const char* error = leakgate_configure(settings.data(), settings.size(), nullptr, nullptr)) {
    return error;
  }
  check::PrintTo(Console::Get().stream);
  has_judged_rounds = false;
  const bool needs_rounds = WithSession([](Session& session) {
    return HasKindWithRounds(session.inspector().options.limits.fail_on);
  });
  // -1 leaves the number of rounds open, because each @RepeatedTest has its own.
  if (const char* error = leakgate_begin_run("junit", "", needs_rounds ? -1 : 1)) {
    if (runtime::IsTracking()) return error;
    return std::string(
               "set the variable LD_PRELOAD to the same path as -agentpath. If it is set: ") +
           error;
  }
  leakgate_begin_round();
  if (!every_class) leakgate_skip_check("whatever runs outside the scopes of @LeakCheck");
  return {};
}

std::string EndRun(Session& session, const void* frame) {
  std::vector<Failure> failures = session.EndRound(LEAKGATE_ENDING_NORMAL, frame);
  std::string error;
  if (session.is_checking() && !has_judged_rounds &&
      HasKindWithRounds(session.inspector().options.named_kinds)) {
    error =
        "option fail_on names growing or java, which take three rounds or more to judge, but no "
        "test is a @RepeatedTest(3), or has TestNG's invocationCount = 3, or more.";
    failures.push_back({{"", 0, "leakgate: " + error}, {}});
    session.reporter().FinishReport(error);
  }
  session.EndRun();
  // Print the failures too: not every build tool shows a failure that belongs to no test class.
  std::string text = Joined(failures);
  if (!text.empty()) check::PrintLine(text);
  return text;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the JVM looks these names up.
extern "C" {

JNIEXPORT jboolean JNICALL Java_leakgate_junit_Library_answer(JNIEnv* /*env*/, jclass /*type*/) {
  return JNI_TRUE;
}

JNIEXPORT jbyteArray JNICALL Java_leakgate_junit_Library_optionNames(JNIEnv* env, jclass /*type*/) {
  const InternalWork work;
  return ToBytes(env, check::OptionNames());
}

JNIEXPORT jbyteArray JNICALL Java_leakgate_junit_Library_beginRun(JNIEnv* env, jclass /*type*/,
                                                                  jbyteArray settings,
                                                                  jboolean every_class) {
  const InternalWork work;
  return ToBytes(env, BeginRun(TextFrom(env, settings), every_class == JNI_TRUE));
}

JNIEXPORT jbyteArray JNICALL Java_leakgate_junit_Library_endRun(JNIEnv* env, jclass /*type*/) {
  const void* frame = __builtin_frame_address(0);
  return WithSession([=](Session& session) { return ToBytes(env, EndRun(session, frame)); });
}

JNIEXPORT void JNICALL Java_leakgate_junit_Library_openSuite(JNIEnv* env, jclass /*type*/,
                                                             jbyteArray name) {
  const InternalWork work;
  leakgate_open_scope(LEAKGATE_SCOPE_SUITE, TextFrom(env, name).c_str());
}

JNIEXPORT void JNICALL Java_leakgate_junit_Library_openTest(JNIEnv* env, jclass /*type*/,
                                                            jbyteArray name, jint round,
                                                            jint rounds) {
  WithSession([=](Session& session) {
    NoteCheckedTest();
    has_judged_rounds |= rounds >= check::RepeatedGrowth::kFewestRounds;
    session.OpenScope(model::ScopeKind::kTest, TextFrom(env, name),
                      check::Repetition{round, rounds});
  });
}

JNIEXPORT jbyteArray JNICALL Java_leakgate_junit_Library_closeScope(JNIEnv* env, jclass /*type*/,
                                                                    jint ending, jobject instances,
                                                                    jboolean look_back,
                                                                    jlongArray counted) {
  const void* frame = __builtin_frame_address(0);
  return WithSession([=](Session& session) {
    test_instances = instances;
    std::vector<Failure> failures = session.CloseScope(static_cast<leakgate_ending>(ending), frame);
    // Look for blocks that were lost after their test ended after each class, and not only at the
    // end of the run: Maven Surefire overlooks a failure that belongs to no class.
    if (look_back == JNI_TRUE &&
        session.inspector().scopes.Innermost().result.kind == model::ScopeKind::kEnvironment) {
      session.ReportLostLater(frame);
    }
    test_instances = nullptr;
    for (Failure& failure : session.TakeRoundFailures()) failures.push_back(std::move(failure));
    if (!failures.empty()) {
      const model::Amount amount = failures.front().counted;
      const std::array values{static_cast<jlong>(amount.bytes), static_cast<jlong>(amount.blocks)};
      env->SetLongArrayRegion(counted, 0, 2, values.data());
    }
    return ToBytes(env, Joined(failures));
  });
}

JNIEXPORT jbyteArray JNICALL Java_leakgate_junit_Library_takeOutput(JNIEnv* env, jclass /*type*/) {
  return WithSession(
      [=](Session&) { return ToBytes(env, std::exchange(Console::Get().text, {})); });
}

JNIEXPORT void JNICALL Java_leakgate_junit_Library_setThreshold(JNIEnv* /*env*/, jclass /*type*/,
                                                                jlong bytes) {
  leakgate_set_threshold(bytes);
}

JNIEXPORT void JNICALL Java_leakgate_junit_Library_skipCheck(JNIEnv* env, jclass /*type*/,
                                                             jbyteArray reason) {
  const InternalWork work;
  leakgate_skip_check(TextFrom(env, reason).c_str());
}

JNIEXPORT void JNICALL Java_leakgate_junit_Library_failAtExit(JNIEnv* env, jclass /*type*/,
                                                              jbyteArray reason) {
  const InternalWork work;
  FailAtExit(TextFrom(env, reason));
}

JNIEXPORT void JNICALL Java_leakgate_junit_Library_requireCheckedTest(JNIEnv* env, jclass /*type*/,
                                                                      jbyteArray reason) {
  const InternalWork work;
  RequireCheckedTest(TextFrom(env, reason));
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace leakgate::jvm
