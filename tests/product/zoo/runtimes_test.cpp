// A test whose name starts with Leaks does. Every other is clean.
#include <Python.h>
#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>
#include <lua.hpp>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "product/conformance/expect.hpp"

namespace {

class CPython : public testing::Test {
 protected:
  static void SetUpTestSuite() { Py_Initialize(); }
  static void Run(const char* code) { EXPECT_EQ(PyRun_SimpleString(code), 0); }
};

TEST_F(CPython, Script) {
  Run("import json, re\nre.match('a+', json.dumps({'a': list(range(999))}))");
}
TEST_F(CPython, Thread) {
  Run("import threading\nt = threading.Thread(target=dir)\nt.start()\nt.join()");
}
TEST_F(CPython, Objects) { Py_DECREF(Py_BuildValue("{s:[id]}", "key", 1000, 1.5)); }
TEST_F(CPython, LeaksAString) { Use(PyUnicode_FromString("some text")); }
TEST_F(CPython, LeaksBytes) { Use(PyBytes_FromStringAndSize(nullptr, 5000)); }
TEST_F(CPython, LeaksAList) { Use(Py_BuildValue("[ii]", 1000, 2000)); }

lua_State* RunLua(const char* code) {
  lua_State* lua = luaL_newstate();
  luaL_openlibs(lua);
  EXPECT_EQ(luaL_dostring(lua, code), 0);
  return lua;
}

TEST(LuaJIT, HotLoop) { lua_close(RunLua("local t = {} for i = 1, 20000 do t[i] = i .. 'x' end")); }
TEST(LuaJIT, ErrorsInAHotLoop) { lua_close(RunLua("for i = 1, 2000 do pcall(error, {i}) end")); }

TEST(LuaJIT, KeepsNativeMemory) {
  static lua_State* const lua = RunLua(
      "local ffi = require 'ffi' ffi.cdef 'void* malloc(size_t);' kept = {} "
      "for i = 1, 500 do kept[i] = ffi.C.malloc(10) end");
  Use(static_cast<const void*>(&lua));
}

TEST(LuaJIT, LeaksAState) { Use(RunLua("x = {}")); }

TEST(LuaJIT, LeaksNativeMemory) {
  lua_close(
      RunLua("local ffi = require 'ffi' ffi.cdef 'void* malloc(size_t);' for i = 1, 500 do "
             "ffi.C.malloc(10) end"));
}

TEST(LuaJIT, LeaksUserData) {
  lua_State* lua = RunLua("");
  new (lua_newuserdata(lua, sizeof(std::string))) std::string(100, 'x');
  lua_close(lua);
}

TEST(TBB, ParallelFor) {
  tbb::parallel_for(0, 10'000, [](int) { Use(std::string(100, 'x').data()); });
}

TEST(TBB, KeptQueue) {
  static tbb::concurrent_queue<std::string> queue;
  tbb::parallel_for(0, 1000, [](int) { queue.push(std::string(100, 'x')); });
}

TEST(TBB, KeptThreadLocals) {
  static tbb::enumerable_thread_specific<std::vector<int>> locals;
  tbb::parallel_for(0, 10'000, [](int index) { locals.local().push_back(index); });
}

TEST(TBB, LeaksInALoop) {
  tbb::parallel_for(0, 100, [](int) { Use(new int[10]); });
}

TEST(TBB, LeaksInATask) {
  tbb::task_group group;
  group.run([] { Use(new int[10]); });
  group.wait();
}

TEST(TBB, LeaksWhatWasQueued) {
  tbb::concurrent_queue<int*> queue;
  queue.push(new int[10]);
}

template <typename Work>
void OnBothThreads(Work work) {
  const std::thread::id first = std::this_thread::get_id();
#pragma omp parallel num_threads(2)
  work(std::this_thread::get_id() != first);
}

TEST(OpenMP, Region) {
  OnBothThreads([](bool) { Use(std::string(100, 'x').data()); });
}

TEST(OpenMP, KeptThreadLocals) {
  OnBothThreads([](bool) {
    thread_local const std::string text(100, 'x');
    Use(text.data());
  });
}

TEST(OpenMP, Tasks) {
  OnBothThreads([](bool) {
    const std::string text(100, 'x');
#pragma omp task firstprivate(text)
    Use(text.data());
  });
}

TEST(OpenMP, LeaksOnAWorker) {
  OnBothThreads([](bool is_worker) {
    if (is_worker) Use(new int[10]);
  });
}

TEST(OpenMP, LeaksOnTheFirstThread) {
  OnBothThreads([](bool is_worker) {
    if (!is_worker) Use(new int[10]);
  });
}

TEST(OpenMP, LeaksInATask) {
  OnBothThreads([](bool) {
#pragma omp task
    Use(new int[10]);
  });
}

namespace context = boost::context;

template <typename Stack>
context::fiber SuspendedWithABlock() {
  return context::fiber(std::allocator_arg, Stack(),
                        [](context::fiber&& caller) {
                          const std::string text(100, 'x');
                          caller = std::move(caller).resume();
                          Use(text.data());
                          return std::move(caller);
                        })
      .resume();
}

TEST(Fibers, TakeTurns) {
  const auto work = [] {
    const std::string text(100, 'x');
    boost::this_fiber::yield();
    Use(text.data());
  };
  boost::fibers::fiber first(work);
  boost::fibers::fiber(work).join();
  first.join();
}

TEST(Fibers, KeptOnTheHeap) {
  static auto* const kept = new context::fiber(SuspendedWithABlock<context::fixedsize_stack>());
  Use(static_cast<const void*>(&kept));
}

TEST(Fibers, KeptInAMapping) {
  static auto* const kept =
      new context::fiber(SuspendedWithABlock<context::protected_fixedsize_stack>());
  Use(static_cast<const void*>(&kept));
}

TEST(Fibers, LeaksOnAFiber) {
  boost::fibers::fiber([] { Use(new int[10]); }).join();
}

TEST(Fibers, LeaksAFiber) {
  Use(new context::fiber(SuspendedWithABlock<context::fixedsize_stack>()));
}

TEST(Fibers, LeaksAFiberInAMapping) {
  Use(new context::fiber(SuspendedWithABlock<context::protected_fixedsize_stack>()));
}

}  // namespace
