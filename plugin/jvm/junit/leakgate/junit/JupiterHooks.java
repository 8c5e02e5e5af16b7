package leakgate.junit;

import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.ExecutionRequest;
import org.junit.platform.engine.support.hierarchical.HierarchicalTestExecutorService;
import org.junit.platform.engine.support.hierarchical.SameThreadHierarchicalTestExecutorService;

/** The {@link Agent}'s hook in Jupiter's engine. An extension has no say in parallel execution. */
public final class JupiterHooks {
  private JupiterHooks() {}

  /** Gets the engine, the request, and the executor that is about to run the tests. */
  public static void runOneAtATime(Object[] values) {
    ConfigurationParameters parameters =
        ((ExecutionRequest) values[1]).getConfigurationParameters();
    if (!(values[2] instanceof SameThreadHierarchicalTestExecutorService)
        && CheckedRun.overrulesParallelRun(new Settings(key -> parameters.get(key).orElse(null)))) {
      ((HierarchicalTestExecutorService) values[2]).close();
      values[2] = new SameThreadHierarchicalTestExecutorService();
    }
  }
}
