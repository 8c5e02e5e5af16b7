package subject;

import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Scenarios that reach native code through JNA. */
final class JnaWork {
  private JnaWork() {}

  interface Libc extends Library {
    long strlen(Pointer text);

    void qsort(Pointer items, long count, long size, Order order);
  }

  interface Order extends Callback {
    int invoke(Pointer left, Pointer right);
  }

  static void useJna() {
    Memory text = new Memory(16);
    text.setString(0, "four");
    if (Native.load("c", Libc.class).strlen(text) != 4) {
      throw new AssertionError("strlen gave a wrong result");
    }
  }

  /** JNA 5.13 itself leaks here: a weak reference for each parameter that it converts. */
  static void passJnaCallback() {
    Order order = (left, right) -> left.getByte(0) - right.getByte(0);
    Native.load("c", Libc.class).qsort(new Memory(2), 2, 1, order);
  }

  static void dropJnaMemory() {
    Native.malloc(555);
  }
}
