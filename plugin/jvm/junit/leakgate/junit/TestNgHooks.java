package leakgate.junit;

import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.testng.ITestListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestRunner;

/**
 * The {@link Agent}'s hooks in TestNG. TestNG announces that a test has passed before it runs the
 * test's AfterMethod, so that news is held back until the test has been checked.
 */
public final class TestNgHooks {
  /** More than one if a test runs TestNG itself. */
  private static final ThreadLocal<Deque<Invocation>> RUNNING =
      ThreadLocal.withInitial(ArrayDeque::new);

  private static final Map<String, Integer> INVOCATION_COUNTS = new ConcurrentHashMap<>();
  private static volatile boolean hasSeenInvocation;
  private static volatile boolean hasPassedTest;

  private TestNgHooks() {}

  private static final class Invocation {
    private final List<ITestListener> waitingListeners = new ArrayList<>();
    private ITestResult passed;
    private Scope scope;
  }

  public static void runStarted(Object[] values) {
    SharedRun.runnerStarted();
    // Now, so that what constructors and BeforeSuite methods leak is found too.
    SharedRun.get();
  }

  public static void runFinished(Object[] values) {
    if (hasPassedTest && !hasSeenInvocation && CheckedRun.TESTS_SEEN.get() == 0) {
      CheckedRun.noteUnchecked("this version of TestNG is not supported.");
    }
    SharedRun.runnerFinished();
  }

  public static void passed(Object[] values) {
    hasPassedTest = true;
  }

  /** Gets the arguments of the method that runs one test with its set-up and tear-down. */
  public static void started(Object[] values) throws ReflectiveOperationException {
    hasSeenInvocation = true;
    ITestNGMethod method = testMethodIn(values);
    Invocation invocation = new Invocation();
    RUNNING.get().push(invocation);
    Scope scope = scopeOf(method);
    if (SharedRun.open(scope, method.getRealClass())) {
      invocation.scope = scope;
    }
  }

  /** Gets a result, and the listeners that are about to hear of it. */
  public static void holdBack(Object[] values) {
    Invocation invocation = RUNNING.get().peek();
    ITestResult result = (ITestResult) values[0];
    if (invocation != null && invocation.scope != null && result.isSuccess()) {
      invocation.passed = result;
      for (Object listener : (List<?>) values[1]) {
        invocation.waitingListeners.add((ITestListener) listener);
      }
      values[1] = Collections.emptyList();
    }
  }

  /** Gets the test's result last. */
  public static void finished(Object[] values) {
    Invocation invocation = RUNNING.get().pop();
    Scope scope = invocation.scope;
    if (scope == null) {
      return;
    }
    ITestResult result = (ITestResult) values[values.length - 1];
    if (!result.isSuccess()) {
      scope.ending = result.getStatus() == ITestResult.SKIP ? Library.SKIPPED : Library.FAILED;
    }
    AssertionError failure = scope.check(null);
    if (failure != null) {
      fail(result, failure);
    }
    for (ITestListener listener : invocation.waitingListeners) {
      if (failure == null) {
        listener.onTestSuccess(invocation.passed);
      } else {
        listener.onTestFailure(result);
      }
    }
  }

  private static void fail(ITestResult result, AssertionError failure) {
    if (!result.isSuccess()) {
      // The listeners have had this test's result already.
      SharedRun.failOutsideTests(failure);
      return;
    }
    TestRunner runner = (TestRunner) result.getTestContext();
    runner.getPassedTests().removeResult(result);
    result.setStatus(ITestResult.FAILURE);
    result.setThrowable(failure);
    runner.addFailedTest(result.getMethod(), result);
  }

  /** A test's invocationCount gives its rounds. Each row of a data provider is a test. */
  private static Scope scopeOf(ITestNGMethod method) {
    String name = method.getTestClass().getName() + "." + method.getMethodName();
    int number = INVOCATION_COUNTS.merge(name, 1, Integer::sum);
    if (method.getConstructorOrMethod().getParameterTypes().length != 0) {
      return Scope.ofTest(null, name + "/" + number);
    }
    int rounds = Math.max(method.getInvocationCount(), 1);
    return Scope.ofRound(null, name, (number - 1) % rounds, rounds);
  }

  /** TestNG 6 passes the method as an argument, and TestNG 7 inside the first argument. */
  private static ITestNGMethod testMethodIn(Object[] values) throws ReflectiveOperationException {
    for (Object value : values) {
      if (value instanceof ITestNGMethod) {
        return (ITestNGMethod) value;
      }
    }
    Method getter = values[1].getClass().getMethod("getTestMethod");
    getter.setAccessible(true);
    return (ITestNGMethod) getter.invoke(values[1]);
  }
}
