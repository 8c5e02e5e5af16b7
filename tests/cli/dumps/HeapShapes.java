import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;

/** For each number on standard input, holds that many more objects in each of several ways. */
public final class HeapShapes {
  static final class Listener {
    final byte[] buffer = new byte[1024];
  }

  static final class Cached {
    final byte[] body = new byte[2048];
  }

  static final class Config {
    long value;
  }

  static final class Twice {
    final long[] figures = new long[8];
  }

  static final class Queued {}

  static final class Local {}

  static final class Link {
    Link next;
  }

  static final class Audit {
    final List<String> lines = new ArrayList<>();
  }

  static final List<Reference<?>> REFERENCES = new ArrayList<>();
  static final Map<Integer, Listener> LISTENERS = new HashMap<>();
  static final List<Config> CONFIGS = new ArrayList<>();
  static final List<Twice> FIRST = new ArrayList<>();
  static final Map<Twice, Twice> SECOND = new LinkedHashMap<>();
  static final List<Queued> QUEUE = new LinkedList<>();
  static final List<ByteBuffer> BUFFERS = new ArrayList<>();
  static final Audit AUDIT = new Audit();
  static Link chain;

  private HeapShapes() {}

  private static void add() {
    Listener listener = new Listener();
    LISTENERS.put(1_000_000 + LISTENERS.size(), listener);
    REFERENCES.add(new WeakReference<>(listener));
    REFERENCES.add(new SoftReference<>(new Cached()));
    Twice twice = new Twice();
    FIRST.add(twice);
    SECOND.put(twice, twice);
    QUEUE.add(new Queued());
    BUFFERS.add(ByteBuffer.allocateDirect(100));
    AUDIT.lines.add(Integer.toString(LISTENERS.size()));
    Link link = new Link();
    link.next = chain;
    chain = link;
  }

  public static void main(String[] arguments) throws IOException {
    for (int i = 0; i < 500; i++) {
      CONFIGS.add(new Config());
    }
    List<Object> locals = new ArrayList<>();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      for (int left = Integer.parseInt(line); left > 0; left--) {
        add();
        locals.add(new Local());
      }
      locals.add(LISTENERS.get(1_000_000 + LISTENERS.size() - 1));
      System.out.println(locals.size());
    }
  }
}
