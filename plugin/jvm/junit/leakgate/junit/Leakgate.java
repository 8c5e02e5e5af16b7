package leakgate.junit;

/** Lets a test adjust its own leak check. Outside a checked test these methods do nothing. */
public final class Leakgate {
  private Leakgate() {}

  /** The current test fails only when it leaks more than this. */
  public static void setThreshold(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("A threshold cannot be negative: " + bytes);
    }
    if (Library.isLoaded()) {
      Library.setThreshold(bytes);
    }
  }

  /** The current test is not checked. The summary and the report say so, and why. */
  public static void skipCheck(String reason) {
    if (Library.isLoaded()) {
      Library.skipCheck(Library.encode(reason));
    }
  }
}
