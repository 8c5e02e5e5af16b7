package leakgate.junit;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/**
 * The native methods of libleakgate.so, which the JVM finds because the library is an agent. Text
 * is passed as UTF-8.
 */
final class Library {
  // The values of enum leakgate_ending in leakgate/abi.h.
  static final int ENDED_NORMALLY = 0;
  static final int FAILED = 1;
  static final int SKIPPED = 2;

  private static final boolean LOADED = probe();

  private Library() {}

  static boolean isLoaded() {
    return LOADED;
  }

  static byte[] encode(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static String decode(byte[] text) {
    return new String(text, StandardCharsets.UTF_8);
  }

  /** The library's notes and its summary, since the last call. */
  static String output() {
    byte[] output = takeOutput();
    return output == null ? "" : decode(output);
  }

  /** Prints news of the whole run. Gradle hides System.err, but shows the process's own stream. */
  static void announce(String text) {
    boolean isHidden = System.getProperty("org.gradle.test.worker") != null;
    (isHidden ? new PrintStream(new FileOutputStream(FileDescriptor.err)) : System.err).print(text);
  }

  /**
   * {@code settings} has option names and values in turn, each ended by a zero byte. Returns why
   * the run must stop, or null. Unless {@code everyClass}, code that runs between the checked
   * classes is not checked.
   */
  static native byte[] beginRun(byte[] settings, boolean everyClass);

  /** Returns the failures that belong to no test, or null. */
  static native byte[] endRun();

  /** Separated by a comma and a space. */
  static native byte[] optionNames();

  static native void openSuite(byte[] name);

  static native void openTest(byte[] name, int round, int rounds);

  /**
   * Returns the failure message, or null, and stores the leaked bytes and blocks in {@code
   * counted}. Memory that only {@code droppedInstances} holds counts as lost. With {@code
   * lookBack}, an outermost scope also fails for blocks that were lost after their test ended.
   */
  static native byte[] closeScope(
      int ending, Object droppedInstances, boolean lookBack, long[] counted);

  /** Prints the reason as the JVM exits, and turns an exit status of 0 into 1. */
  static native void failAtExit(byte[] reason);

  /** The same, but only if the JVM has checked no test by then. */
  static native void requireCheckedTest(byte[] reason);

  static native void setThreshold(long bytes);

  static native void skipCheck(byte[] reason);

  private static native byte[] takeOutput();

  private static native boolean answer();

  private static boolean probe() {
    try {
      return answer();
    } catch (UnsatisfiedLinkError absent) {
      return false;
    }
  }
}
