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
  public interface Plugin {}

  private static final List<Listener> LISTENERS = new ArrayList<>();
  private static final List<ByteBuffer> UPLOADS = new ArrayList<>();
  private static final List<Object> PLUGINS = new ArrayList<>();
  private static volatile byte[] response;

  private Service() {}

  private static native int checksum(byte[] data, boolean frees);

  private static Object loadPlugin() {
    ClassLoader loader = new ClassLoader(Service.class.getClassLoader()) {};
    return java.lang.reflect.Proxy.newProxyInstance(
        loader, new Class<?>[] {Plugin.class}, (plugin, method, arguments) -> null);
  }

  private static void work() {
    while (true) {
      LockSupport.park();
    }
  }

  private static void serve(int request, String fault) {
    Listener listener = new Listener();
    LISTENERS.add(listener);
    response = new byte[128 * 1024];
    checksum(listener.events, !fault.equals("jni"));
    if (fault.equals("buffers")) {
      UPLOADS.add(ByteBuffer.allocateDirect(16 * 1024));
    }
    if (fault.equals("classes")) {
      PLUGINS.add(loadPlugin());
    }
    if (fault.equals("threads") && request % 20 == 0) {
      new Thread(Service::work).start();
    }
    if (!fault.equals("heap")) {
      LISTENERS.remove(listener);
    }
  }

  /** The argument is heap, classes, threads, buffers or jni. With none, nothing leaks. */
  public static void main(String[] arguments) throws InterruptedException {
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
