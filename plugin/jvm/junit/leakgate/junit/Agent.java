package leakgate.junit;

import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Adds hooks to the classes of JUnit 3, JUnit 4 and TestNG as they are loaded. None of them has a
 * way to plug in that needs no edit to the tests and can still fail a test after its tear-down.
 * Jupiter has one, and is hooked only to run its tests one at a time.
 *
 * <p>This class runs while those are being loaded, so it must not refer to them.
 */
final class Agent {
  private static final String JUPITER = "org/junit/jupiter/engine/JupiterTestEngine";
  private static final Map<String, List<Hook>> HOOKS = new HashMap<>();
  private static Method addHook;

  static {
    hooks("junit/framework/TestResult", "Junit3Hooks")
        .atStart("startTest(", "started")
        .atStart("addError(", "failed")
        .atStart("addFailure(", "failed")
        .atStart("endTest(", "finished");

    hooks("org/junit/runner/notification/RunNotifier", "Junit4Hooks")
        .atEnd("fireTestStarted(", "started")
        .atStart("fireTestFailure(", "failed")
        .atStart("fireTestAssumptionFailed(", "skipped")
        .atStart("fireTestFinished(", "finished")
        .atStart("fireTestRunFinished(", "runFinished");
    hooks("org/junit/runners/ParentRunner", "Junit4Hooks")
        .atEnd("classBlock(", "checkClass")
        .atStart("setScheduler(", "runOneAtATime");

    hooks(JUPITER, "JupiterHooks")
        .atEnd(
            "createExecutorService(Lorg/junit/platform/engine/ExecutionRequest;)", "runOneAtATime");

    hooks("org/testng/TestNG", "TestNgHooks")
        .atStart("run()", "runStarted")
        .atEnd("run()", "runFinished");
    hooks("org/testng/TestRunner", "TestNgHooks").atStart("addPassedTest(", "passed");
    // TestNG has moved these methods several times.
    for (String name :
        new String[] {"Invoker", "TestInvoker", "invokers/TestInvoker", "TestListenerHelper"}) {
      hooks("org/testng/internal/" + name, "TestNgHooks")
          .atStart("invokeMethod(", "started")
          .atEnd("invokeMethod(", "finished")
          .atStart("runTestListeners(Lorg/testng/ITestResult;Ljava/util/List;", "holdBack");
    }
  }

  private Agent() {}

  private static final class Hook {
    private final String method;
    private final boolean atStart;
    private final String adapter;
    private final String name;

    Hook(String method, boolean atStart, String adapter, String name) {
      this.method = method;
      this.atStart = atStart;
      this.adapter = adapter;
      this.name = name;
    }
  }

  private static final class HookList {
    private final List<Hook> hooks = new ArrayList<>();
    private final String adapter;

    HookList(String adapter) {
      this.adapter = adapter;
    }

    HookList atStart(String method, String name) {
      hooks.add(new Hook(method, true, adapter, name));
      return this;
    }

    HookList atEnd(String method, String name) {
      hooks.add(new Hook(method, false, adapter, name));
      return this;
    }
  }

  private static HookList hooks(String className, String adapter) {
    HookList list = new HookList("leakgate/junit/" + adapter);
    HOOKS.put(className, list.hooks);
    return list;
  }

  /** libleakgate.so calls this. Returns null to leave the class as it is. */
  static byte[] rewrite(String className, byte[] classFile) throws ReflectiveOperationException {
    List<Hook> hooks = HOOKS.get(className);
    if (hooks == null) {
      return null;
    }
    URL rewriter = Agent.class.getResource("/META-INF/leakgate/");
    URL adapter = Agent.class.getResource("/" + hooks.get(0).adapter + ".class");
    if (rewriter == null && className.equals(JUPITER)) {
      return null; // The extension checks the tests, and refuses those that overlap.
    }
    if (rewriter == null || adapter == null) {
      CheckedRun.noteUnchecked(
          "this leakgate-junit.jar was built without the support for this test harness. Install "
              + "the jars that CMake asks for, and build it again.");
      return null;
    }
    byte[] bytes = classFile;
    for (Hook hook : hooks) {
      Object[] arguments = {bytes, hook.method, hook.atStart, hook.adapter, hook.name};
      bytes = (byte[]) loadRewriter(rewriter).invoke(null, arguments);
    }
    return bytes;
  }

  private static synchronized Method loadRewriter(URL folder) throws ReflectiveOperationException {
    if (addHook == null) {
      Class<?> text = String.class;
      addHook =
          new URLClassLoader(new URL[] {folder}, null)
              .loadClass("leakgate.rewriter.Rewriter")
              .getMethod("addHook", byte[].class, text, boolean.class, text, text);
    }
    return addHook;
  }
}
