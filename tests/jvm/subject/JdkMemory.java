package subject;

import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.SecureRandom;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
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

  static void forgetJdkGzipStream() throws Exception {
    new GZIPOutputStream(new ByteArrayOutputStream()).write(1);
  }

  static void forgetJdkInflaterAndCollect() throws Exception {
    new Inflater(true);
    System.gc();
    Thread.sleep(100);
  }

  static void forgetJdkDirectoryStream() throws Exception {
    Files.list(Paths.get("/")).count();
  }

  static void forgetJdkFileAndSocket() throws Exception {
    KEPT.add(new FileInputStream("/proc/self/status"));
    KEPT.add(SocketChannel.open());
  }

  /** Besides, the JDK opens jars, a source of randomness and more for itself. */
  static void closeJdkResources() throws Exception {
    new GZIPOutputStream(new ByteArrayOutputStream()).close();
    Thread closer = new Thread(new Deflater()::end);
    closer.start();
    closer.join();
    ByteBuffer.allocateDirect(100);
    Files.list(Paths.get("/")).close();
    SocketChannel.open().close();
    Selector.open().close();
    new SecureRandom().nextInt();
    ZoneId.of("Europe/Oslo").getRules();
    Class.forName("org.sqlite.SQLiteConfig");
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
