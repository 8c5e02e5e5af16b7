import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Serves 200 requests a second until it is stopped. Its argument chooses what a request leaks. */
public final class Service {
  /** Waits for the next event. */
  static final class Listener {
    final byte[] events = new byte[16 * 1024];
  }

  /** Code that is loaded anew for each use. */
  static final class Plugin {}

  static final class PluginLoader extends ClassLoader {
    Class<?> load() throws IOException {
      try (InputStream file = Service.class.getResourceAsStream("Service$Plugin.class")) {
        byte[] code = new byte[4096];
        return defineClass(null, code, 0, file.read(code));
      }
    }
  }

  private static final List<Listener> LISTENERS = new ArrayList<>();
  private static final List<ByteBuffer> UPLOADS = new ArrayList<>();
  private static final List<Class<?>> PLUGINS = new ArrayList<>();
  private static volatile byte[] response;

  private Service() {}

  private static native int checksum(byte[] data, boolean frees);

  private static void work() {
    while (true) {
      LockSupport.park();
    }
  }

  private static void serve(int request, String fault) throws IOException {
    Listener listener = new Listener();
    LISTENERS.add(listener);
    response = new byte[128 * 1024];
    checksum(listener.events, !fault.equals("jni"));
    if (fault.equals("buffers")) {
      UPLOADS.add(ByteBuffer.allocateDirect(16 * 1024));
    }
    if (fault.equals("classes")) {
      PLUGINS.add(new PluginLoader().load());
    }
    if (fault.equals("threads") && request % 20 == 0) {
      new Thread(Service::work).start();
    }
    if (!fault.equals("heap")) {
      LISTENERS.remove(listener);
    }
  }

  /** The argument is heap, classes, threads, buffers or jni. With none, nothing leaks. */
  public static void main(String[] arguments) throws InterruptedException, IOException {
    System.loadLibrary("checksum");
    String fault = arguments.length > 0 ? arguments[0] : "";
    for (int request = 1; ; request++) {
      serve(request, fault);
      if (request % 200 == 0) {
        System.out.println("Served " + request);
      }
      Thread.sleep(5);
    }
  }
}
