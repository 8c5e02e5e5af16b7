package subject;

import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Scenarios in which the JDK allocates native memory for Java code. */
final class JdkMemory {
  private static final List<Object> KEPT = new ArrayList<>();

  private JdkMemory() {}

  /** By reflection, because javac hides the class under --release. */
  static Object callUnsafe(String method, Object... numbers) throws Exception {
    Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
    field.setAccessible(true);
    Class<?>[] types = new Class<?>[numbers.length];
    Arrays.fill(types, long.class);
    return field.getType().getMethod(method, types).invoke(field.get(null), numbers);
  }

  static void dropJdkUnsafeMemory() throws Exception {
    callUnsafe("allocateMemory", 4000L);
  }

  static void dropJdkResizedMemory() throws Exception {
    callUnsafe("reallocateMemory", callUnsafe("allocateMemory", 8L), 6000L);
  }

  static void holdJdkMemory() throws Exception {
    KEPT.add(new Deflater());
    KEPT.add(new Inflater());
    KEPT.add(ByteBuffer.allocateDirect(3000));
    KEPT.add(callUnsafe("allocateMemory", 2000L));
  }

  /** The JDK also keeps an Inflater for each jar, and buffers for each thread that uses files. */
  static void leaveJdkMemoryToCleaners() throws Exception {
    new Deflater();
    new Inflater();
    ByteBuffer.allocateDirect(3000);
    callUnsafe("freeMemory", callUnsafe("allocateMemory", 2000L));
    try (InputStream entry = JdkMemory.class.getResourceAsStream("/org/testng/TestNG.class")) {
      entry.read();
    }
    Files.readAllBytes(Paths.get("/proc/self/status"));
  }
}
