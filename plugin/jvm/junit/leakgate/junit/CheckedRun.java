package leakgate.junit;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One execution of the Jupiter engine, and its scopes as they open and close. */
final class CheckedRun {
  private static final String PARALLEL = "junit.jupiter.execution.parallel.enabled";
  private static final String DETECTED = "junit.jupiter.extensions.autodetection.enabled";
  private static final String ONE_AT_A_TIME =
      "A block belongs to the test that is running when it is allocated, on any thread, so tests "
          + "must run one at a time. Several JVMs can run side by side.";

  /** The process has one heap, so it checks one run at a time. */
  private static CheckedRun current;

  private final Deque<String> openScopes = new ArrayDeque<>();
  private final boolean enabled;
  private String refusal;

  CheckedRun(ExtensionContext root) {
    enabled = isEnabled(root);
    if (!Library.isLoaded()) {
      if (enabled) {
        refusal =
            "libleakgate.so is not loaded, so nothing can be checked. Start the JVM with the "
                + "variable LD_PRELOAD=LIB and the option -agentpath:LIB, where LIB is the path "
                + "of libleakgate.so. To run without checks, set LEAKGATE_ENABLED=0.";
      } else {
        System.err.println("leakgate: checking is off (enabled=0). No test is checked for leaks.");
      }
    } else if (enabled && isOn(root, PARALLEL)) {
      refusal = "parallel execution is on. " + ONE_AT_A_TIME + " Set " + PARALLEL + "=false.";
    } else {
      begin(root);
    }
  }

  boolean isRefused() {
    return refusal != null;
  }

  /** Opens a scope by calling {@code open}. False if this run checks nothing. */
  synchronized boolean open(ExtensionContext context, Runnable open) {
    if (refusal != null) {
      throw new ExtensionConfigurationException("leakgate: " + refusal);
    }
    if (!enabled || current != this) {
      return false;
    }
    if (!openScopes.isEmpty() && !context.getUniqueId().startsWith(openScopes.peek())) {
      throw new ExtensionConfigurationException("leakgate: tests overlap. " + ONE_AT_A_TIME);
    }
    openScopes.push(context.getUniqueId());
    open.run();
    return true;
  }

  /** Closes the innermost scope, and throws its failure. */
  synchronized void close(ExtensionContext context, int ending, Object droppedInstances) {
    openScopes.pop();
    long[] counted = new long[2];
    byte[] failure = Library.closeScope(ending, droppedInstances, counted);
    if (counted[1] != 0) {
      context.publishReportEntry(
          Map.of(
              "leakgate_bytes", Long.toString(counted[0]),
              "leakgate_blocks", Long.toString(counted[1])));
    }
    report(failure);
  }

  void end() {
    synchronized (CheckedRun.class) {
      if (current == this) {
        current = null;
        report(Library.endRun());
      }
    }
  }

  private void begin(ExtensionContext root) {
    StringBuilder settings = new StringBuilder();
    for (String name : Library.decode(Library.optionNames()).split(", ")) {
      root.getConfigurationParameter("leakgate." + name)
          .ifPresent(value -> settings.append(name + '\0' + value.trim() + '\0'));
    }
    synchronized (CheckedRun.class) {
      if (current != null) {
        refusal = enabled ? "another run is under way in this JVM. " + ONE_AT_A_TIME : null;
        return;
      }
      byte[] error = Library.beginRun(Library.encode(settings.toString()), isOn(root, DETECTED));
      if (error == null) {
        current = this;
      } else {
        refusal = Library.decode(error);
      }
    }
  }

  private static boolean isOn(ExtensionContext root, String parameter) {
    return root.getConfigurationParameter(parameter, Boolean::valueOf).orElse(false);
  }

  private static boolean isEnabled(ExtensionContext root) {
    String value = System.getenv("LEAKGATE_ENABLED");
    if (value == null || value.isEmpty()) {
      value = root.getConfigurationParameter("leakgate.enabled").orElse("1");
    }
    return !List.of("0", "false", "no", "off").contains(value.trim().toLowerCase(Locale.ROOT));
  }

  private static void report(byte[] failure) {
    Library.printOutput();
    if (failure != null) {
      AssertionError error = new AssertionError(Library.decode(failure));
      // The message has the leaks' stacks. This exception's own stack would only be noise.
      error.setStackTrace(new StackTraceElement[0]);
      throw error;
    }
  }
}
