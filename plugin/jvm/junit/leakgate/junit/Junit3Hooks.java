package leakgate.junit;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestResult;

/** The {@link Agent}'s hooks in TestResult, which JUnit 3 tests report to under any runner. */
public final class Junit3Hooks {
  private static final Map<Object, Scope> OPEN =
      Collections.synchronizedMap(new IdentityHashMap<>());

  private Junit3Hooks() {}

  /** Each hook gets the TestResult and the Test. */
  public static void started(Object[] values) {
    Object test = values[1];
    String name =
        test instanceof TestCase
            ? test.getClass().getName() + "." + ((TestCase) test).getName()
            : test.toString();
    Scope scope = Scope.ofTest(null, name);
    if (SharedRun.open(scope, test.getClass())) {
      OPEN.put(test, scope);
    }
  }

  public static void failed(Object[] values) {
    Scope scope = OPEN.get(values[1]);
    if (scope != null) {
      scope.ending = Library.FAILED;
    }
  }

  public static void finished(Object[] values) {
    Test test = (Test) values[1];
    Scope scope = OPEN.remove(test);
    AssertionError failure = scope == null ? null : scope.check(test);
    if (failure != null) {
      AssertionFailedError error = new AssertionFailedError(failure.getMessage());
      error.setStackTrace(failure.getStackTrace());
      ((TestResult) values[0]).addFailure(test, error);
    }
  }
}
