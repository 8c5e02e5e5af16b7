package leakgate.junit;

import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs an action when JUnit clears the store that holds this object. That happens after every
 * callback, and after values that were stored later are closed. An exception from the action still
 * fails the test.
 */
final class Closer implements ExtensionContext.Store.CloseableResource, AutoCloseable {
  private Runnable action;

  Closer(Runnable action) {
    this.action = action;
  }

  @Override
  public void close() {
    Runnable once = action;
    action = null;
    if (once != null) {
      once.run();
    }
  }
}
