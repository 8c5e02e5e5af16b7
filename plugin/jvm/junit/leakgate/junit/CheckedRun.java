package leakgate.junit;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicInteger;

/** One run of a harness, and its scopes as they open and close. */
final class CheckedRun {
  private static final String ONE_AT_A_TIME =
      "A block belongs to the test that is running when it is allocated, on any thread, so tests "
          + "must run one at a time. Several JVMs can run side by side.";

  /** Tests that were checked, or that were told why not. */
  static final AtomicInteger TESTS_SEEN = new AtomicInteger();

  /** Tells a test that another test runs, as tests of a runner do, from a parallel one. */
  private static final ThreadLocal<Scope> TEST_OF_THREAD = new InheritableThreadLocal<>();

  /** The process has one heap, so it checks one run at a time. */
  private static CheckedRun current;

  private static boolean hasOverruled;

  private final Deque<Scope> openScopes = new ArrayDeque<>();
  private final boolean enabled;
  private Scope outermostTest;
  private String refusal;

  private CheckedRun(Settings settings) {
    enabled = settings.isEnabled();
  }

  /** Unless {@code everyClass}, code that runs between the checked classes is not checked. */
  static synchronized CheckedRun begin(Settings settings, boolean everyClass) {
    CheckedRun run = new CheckedRun(settings);
    if (!Library.isLoaded()) {
      run.refuse(
          "libleakgate.so is not loaded, so nothing can be checked. Start the JVM with the "
              + "variable LD_PRELOAD=LIB and the option -agentpath:LIB, where LIB is the path "
              + "of libleakgate.so. To run without checks, set LEAKGATE_ENABLED=0.");
      if (!run.enabled) {
        Library.announce("leakgate: checking is off (enabled=0). No test is checked for leaks.\n");
      }
    } else if (current != null) {
      run.refuse("another run is under way in this JVM. " + ONE_AT_A_TIME);
    } else {
      byte[] error = Library.beginRun(settings.encode(), everyClass);
      if (error == null) {
        current = run;
        Library.announce(Library.output());
      } else {
        run.refusal = Library.decode(error);
      }
    }
    return run;
  }

  /**
   * Whether tests that are about to run in parallel must run one at a time instead. Says so once. A
   * run that a test starts is part of that test, and is left alone.
   */
  static synchronized boolean overrulesParallelRun(Settings settings) {
    if (!settings.isEnabled() || current != null && current.isInsideTest()) {
      return false;
    }
    if (!hasOverruled) {
      hasOverruled = true;
      Library.announce("leakgate: parallel execution is turned off. " + ONE_AT_A_TIME + "\n");
    }
    return true;
  }

  /** The run that is being checked, or null. */
  static synchronized CheckedRun current() {
    return current;
  }

  /** Says that tests ran unchecked, and fails the JVM's run if it ends with none checked. */
  static void noteUnchecked(String reason) {
    if (Library.isLoaded() && Settings.ofThisJvm().isEnabled()) {
      Library.announce("leakgate: some tests are not checked: " + reason + "\n");
      Library.requireCheckedTest(Library.encode(reason));
    }
  }

  synchronized boolean isRefused() {
    return refusal != null;
  }

  synchronized boolean hasOpenScopes() {
    return !openScopes.isEmpty();
  }

  /** Whether this thread works for a test that is being checked. */
  synchronized boolean isInsideTest() {
    return outermostTest != null && TEST_OF_THREAD.get() == outermostTest;
  }

  /** False if there is nothing to check. Otherwise call {@link Scope#check} when it ends. */
  synchronized boolean open(Scope scope) {
    scope.run = this;
    Scope outer = openScopes.peek();
    if (scope.id != null && outer != null && outer.id != null) {
      if (!scope.id.startsWith(outer.id)) {
        refuseOverlap();
      }
    } else if (isInsideTest()) {
      return false;
    } else if (outermostTest != null) {
      refuseOverlap();
    }
    if (scope.isTest) {
      TESTS_SEEN.incrementAndGet();
    }
    scope.refusal = refusal;
    if (refusal != null || !enabled) {
      return refusal != null;
    }
    openScopes.push(scope);
    if (!scope.isTest) {
      Library.openSuite(Library.encode(scope.name));
      return true;
    }
    if (outermostTest == null) {
      outermostTest = scope;
      TEST_OF_THREAD.set(scope);
    }
    Library.openTest(Library.encode(scope.name), scope.round, scope.rounds);
    return true;
  }

  synchronized AssertionError close(Scope scope, Object droppedInstance) {
    if (scope.refusal == null && openScopes.peek() != scope) {
      refuseOverlap();
    }
    if (scope.refusal != null) {
      return failure("leakgate: " + scope.refusal);
    }
    openScopes.pop();
    if (scope == outermostTest) {
      outermostTest = null;
    }
    // Only Jupiter's tests are the outermost scope by choice. Another harness's test would take
    // the blame for the earlier tests of its class.
    boolean lookBack = !scope.isTest || scope.id != null;
    return report(Library.closeScope(scope.ending, droppedInstance, lookBack, scope.counted));
  }

  /** Returns the failure that belongs to no test, or null. */
  AssertionError end() {
    synchronized (CheckedRun.class) {
      if (current != this) {
        return null;
      }
      current = null;
      byte[] message = Library.endRun();
      Library.announce(Library.output());
      return report(message);
    }
  }

  private void refuse(String reason) {
    refusal = enabled ? reason : null;
  }

  /** Blocks can no longer be told apart by test, so nothing more is checked in this run. */
  private void refuseOverlap() {
    refuse("tests overlap. " + ONE_AT_A_TIME);
    byte[] reason = Library.encode("tests overlap");
    while (!openScopes.isEmpty()) {
      Scope scope = openScopes.pop();
      scope.refusal = refusal;
      Library.skipCheck(reason);
      Library.closeScope(Library.SKIPPED, null, false, scope.counted);
    }
    Library.skipCheck(reason);
    outermostTest = null;
  }

  private static AssertionError report(byte[] message) {
    System.err.print(Library.output());
    return message == null ? null : failure(Library.decode(message));
  }

  private static AssertionError failure(String message) {
    AssertionError error = new AssertionError(message);
    // The message has the leaks' stacks. This exception's own stack would only be noise.
    error.setStackTrace(new StackTraceElement[0]);
    return error;
  }
}
