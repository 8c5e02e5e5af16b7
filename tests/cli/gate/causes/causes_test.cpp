// Leaks through libraries, in rings and in inlined code. The baselines beside this file are as
// earlier releases wrote them for its enabled tests, built by test_causes.py with `-O0 -g`. Never
// edit them.
#include <gtest/gtest.h>

#include <cstring>
#include <memory>

// NOLINTBEGIN(clang-analyzer-*,readability-identifier-naming)
extern "C" {
void* codec_new();
void* g_cancellable_new();
void* g_memory_output_stream_new_resizable();
void* g_object_ref(void* object);
void g_object_unref(void* object);
}

namespace {

void Use(const void* pointer) { asm volatile("" : : "r"(pointer) : "memory"); }

[[gnu::noinline]] void OpenCodec() { Use(codec_new()); }
[[gnu::noinline]] void ProbeCodec() { Use(static_cast<char*>(codec_new()) + 1); }
TEST(Vendored, Old) { OpenCodec(); }
TEST(Vendored, DISABLED_New) { ProbeCodec(); }
TEST(Vendored, DISABLED_Direct) { Use(codec_new()); }

[[gnu::noinline]] void OpenStream() { Use(g_memory_output_stream_new_resizable()); }
[[gnu::noinline]] void StartRequest() {
  void* request = g_cancellable_new();
  g_object_ref(g_object_ref(request));
  g_object_unref(request);
  Use(nullptr);
}
TEST(Installed, DISABLED_Old) { OpenStream(); }
TEST(Installed, DISABLED_New) { StartRequest(); }

char* Copy(const char* text) { return strdup(text); }
char* CopyTwice(const char* text) {
  Use(Copy(text));
  return Copy(text);
}
[[gnu::noinline]] void Load() {
  Use(Copy("a"));
  Use(CopyTwice("bc"));
}
TEST(Inlined, IntoAFunction) { Load(); }
TEST(Inlined, IntoTheTest) { Use(Copy("def")); }
TEST(Inlined, DISABLED_Again) {
  Load();
  Use(nullptr);
}

TEST(Checked, OnlyInDebug) {
#ifndef NDEBUG
  Use(Copy("checked"));
#endif
}

struct Session {
  std::shared_ptr<struct Farewell> farewell;
};
struct Farewell {
  std::shared_ptr<Session> session;
};
[[gnu::noinline]] std::shared_ptr<Session> Open() { return std::make_shared<Session>(); }
[[gnu::noinline]] void Close(const std::shared_ptr<Session>& session) {
  session->farewell = std::make_shared<Farewell>(Farewell{session});
}

class Ring : public testing::Test {
 protected:
  void Start() { session_ = Open(); }
  void TearDown() override { Close(session_); }

 private:
  std::shared_ptr<Session> session_;
};
TEST_F(Ring, First) { Start(); }
TEST_F(Ring, Second) { Start(); }

}  // namespace
// NOLINTEND(clang-analyzer-*,readability-identifier-naming)
