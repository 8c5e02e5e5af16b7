package leakgate.junit;

import java.util.HashSet;
import java.util.Set;

/**
 * The run of the harnesses that the {@link Agent} hooks. They call one another, and not all of them
 * say when they start and end. So it begins with the first test, and ends at the latest with the
 * JVM.
 */
final class SharedRun {
  /** A runner may drop its class loader, and with it the static fields that hold blocks. */
  private static final Set<ClassLoader> TEST_LOADERS = new HashSet<>();

  private static CheckedRun run;
  private static int runners;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(SharedRun::endIfIdle, "leakgate"));
  }

  private SharedRun() {}

  /** Joins Jupiter's run, if there is one. */
  static synchronized CheckedRun get() {
    CheckedRun current = CheckedRun.current();
    if (current != null) {
      return current;
    }
    if (run == null) {
      run = CheckedRun.begin(Settings.ofThisJvm(), true);
    }
    return run;
  }

  /** As {@link CheckedRun#open}. */
  static boolean open(Scope scope, Class<?> testClass) {
    synchronized (SharedRun.class) {
      TEST_LOADERS.add(testClass == null ? null : testClass.getClassLoader());
    }
    return get().open(scope);
  }

  /** The run goes on until as many runners have finished as have started. */
  static synchronized void runnerStarted() {
    runners++;
  }

  static synchronized void runnerFinished() {
    runners--;
    endIfLastRunner();
  }

  /** For a runner that says only when it has finished. */
  static synchronized void endIfLastRunner() {
    if (runners == 0) {
      endIfIdle();
    }
  }

  /** Returns the run if it cannot end, because it has a scope open. Otherwise null. */
  static synchronized CheckedRun endIfIdle() {
    if (run == null || run.hasOpenScopes()) {
      return run;
    }
    AssertionError failure = run.end();
    run = null;
    if (failure != null) {
      failOutsideTests(failure);
    }
    return null;
  }

  static void failOutsideTests(AssertionError failure) {
    String reason = "the run fails, because no test could be failed for this:\n";
    Library.failAtExit(Library.encode(reason + failure.getMessage()));
  }
}
