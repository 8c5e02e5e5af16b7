package leakgate.junit;

import java.util.Map;
import java.util.TreeMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Notices an engine of the JUnit Platform whose tests all ran unchecked. */
public final class PlatformListener implements TestExecutionListener {
  private final Map<String, Boolean> isCheckedByEngine = new TreeMap<>();
  private int testsSeen;
  private boolean isOutermost;

  /** The launcher calls this, through the service loader. */
  public PlatformListener() {}

  @Override
  public synchronized void testPlanExecutionStarted(TestPlan plan) {
    isOutermost = Library.isLoaded() && CheckedRun.current() == null;
    isCheckedByEngine.clear();
    testsSeen = CheckedRun.TESTS_SEEN.get();
    if (isOutermost) {
      SharedRun.runnerStarted();
    }
  }

  @Override
  public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (isOutermost && test.isTest()) {
      int before = testsSeen;
      testsSeen = CheckedRun.TESTS_SEEN.get();
      boolean hasPassed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
      if (hasPassed || testsSeen != before) {
        String engine = UniqueId.parse(test.getUniqueId()).getEngineId().orElse("");
        isCheckedByEngine.merge(engine, testsSeen != before, Boolean::logicalOr);
      }
    }
  }

  @Override
  public synchronized void testPlanExecutionFinished(TestPlan plan) {
    if (!isOutermost) {
      return;
    }
    SharedRun.runnerFinished();
    isCheckedByEngine.forEach(
        (engine, isChecked) -> {
          if (!isChecked) {
            CheckedRun.noteUnchecked(whyUnchecked(engine));
          }
        });
  }

  private static String whyUnchecked(String engine) {
    return engine.equals("junit-jupiter")
        ? "Jupiter has not loaded leakgate's extension. Set "
            + "-Djunit.jupiter.extensions.autodetection.enabled=true, or use @LeakCheck."
        : "leakgate has no hooks in the engine " + engine + ".";
  }
}
