package subject;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** Scenarios that show only over rounds. */
final class Growth {
  private static final List<Object> HISTORY = new ArrayList<>();
  private static final Map<String, Entry> CACHE = new HashMap<>();
  private static Entry latest;

  private Growth() {}

  private static final class Entry {
    private final int number;

    Entry(int number) {
      this.number = number;
    }
  }

  /** Loaded again by {@link #growClasses}. */
  static final class Plugin {}

  static void growObjects() {
    for (int number = 0; number < 3; number++) {
      HISTORY.add(new Entry(number));
    }
  }

  static void growThreads() {
    Thread thread = Scenarios.daemon(LockSupport::park);
    thread.setName("forgotten");
    thread.start();
  }

  static void growClasses() throws Exception {
    HISTORY.add(loadPlugin());
  }

  static void growBuffers() {
    HISTORY.add(ByteBuffer.allocateDirect(5000));
  }

  static void growUnsafeMemory() throws Exception {
    JdkMemory.callUnsafe("allocateMemory", 7000L);
  }

  static void growDeflaters() {
    HISTORY.add(new Deflater());
  }

  static void growHandles() {
    HISTORY.add(Natives.allocate(300));
  }

  static void steadyObjects() {
    CACHE.computeIfAbsent("key", key -> new Entry(1));
    latest = new Entry(2);
  }

  static void steadyOthers() throws Exception {
    ByteBuffer.allocateDirect(5000);
    loadPlugin();
    Scenarios.daemon(() -> LockSupport.parkNanos(20_000_000)).start();
  }

  static Class<?> loadPlugin() throws Exception {
    URL classes = Growth.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
      return loader.loadClass("subject.Growth$Plugin");
    }
  }
}
