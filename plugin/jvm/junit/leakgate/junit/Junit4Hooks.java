package leakgate.junit;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.MultipleFailureException;
import org.junit.runners.model.RunnerScheduler;
import org.junit.runners.model.Statement;

/** The {@link Agent}'s hooks in RunNotifier, which every runner of JUnit 4 reports to. */
public final class Junit4Hooks {
  /** By notifier and description. */
  private static final Map<List<Object>, Scope> OPEN = new ConcurrentHashMap<>();

  private Junit4Hooks() {}

  /** Gets the notifier and the test's description. */
  public static void started(Object[] values) {
    Description test = (Description) values[1];
    String method = test.getMethodName();
    String name = method == null ? test.getDisplayName() : test.getClassName() + "." + method;
    Scope scope = Scope.ofTest(null, name);
    if (SharedRun.open(scope, null)) {
      OPEN.put(Arrays.asList(values[0], test), scope);
    }
  }

  public static void failed(Object[] values) {
    setEnding(values, Library.FAILED);
  }

  public static void skipped(Object[] values) {
    setEnding(values, Library.SKIPPED);
  }

  public static void finished(Object[] values) {
    Scope scope = OPEN.remove(Arrays.asList(values));
    AssertionError failure = scope == null ? null : scope.check(null);
    if (failure != null) {
      ((RunNotifier) values[0]).fireTestFailure(new Failure((Description) values[1], failure));
    }
  }

  public static void runFinished(Object[] values) {
    SharedRun.endIfLastRunner();
  }

  /** Gets the ParentRunner, the notifier, and the statement that runs the class. */
  public static void checkClass(Object[] values) {
    ParentRunner<?> runner = (ParentRunner<?>) values[0];
    Class<?> testClass = runner.getTestClass().getJavaClass();
    if (testClass != null) {
      values[2] = new CheckedClass(testClass, (Statement) values[2]);
    }
  }

  /** Gets the ParentRunner, and the scheduler that is to run its children. */
  public static void runOneAtATime(Object[] values) {
    if (!CheckedRun.overrulesParallelRun(Settings.ofThisJvm())) {
      return;
    }
    values[1] =
        new RunnerScheduler() {
          @Override
          public void schedule(Runnable child) {
            child.run();
          }

          @Override
          public void finished() {}
        };
  }

  private static void setEnding(Object[] values, int ending) {
    Scope scope = OPEN.get(Arrays.asList(values[0], ((Failure) values[1]).getDescription()));
    if (scope != null) {
      scope.ending = ending;
    }
  }

  private static final class CheckedClass extends Statement {
    private final Class<?> testClass;
    private final Statement statement;

    CheckedClass(Class<?> testClass, Statement statement) {
      this.testClass = testClass;
      this.statement = statement;
    }

    @Override
    public void evaluate() throws Throwable {
      Scope scope = Scope.ofClass(null, testClass.getName());
      // A refusal is left to the tests, so that each of them fails with it.
      if (!SharedRun.open(scope, testClass) || scope.refusal != null) {
        statement.evaluate();
        return;
      }
      try {
        statement.evaluate();
      } catch (Throwable thrown) {
        scope.ending = Library.FAILED;
        AssertionError failure = scope.check(null);
        if (failure == null) {
          throw thrown;
        }
        throw new MultipleFailureException(Arrays.asList(thrown, failure));
      }
      AssertionError failure = scope.check(null);
      if (failure != null) {
        throw failure;
      }
    }
  }
}
