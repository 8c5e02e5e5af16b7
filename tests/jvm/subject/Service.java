package subject;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A program for `leakgate run`. It holds native memory, and with an argument it drops some too. */
public final class Service {
  private static final List<Object> KEPT = new ArrayList<>();

  private Service() {}

  public static void main(String[] arguments) {
    for (int request = 0; request < 40; request++) {
      KEPT.add(ByteBuffer.allocateDirect(2 << 20));
      KEPT.add(Natives.allocate(1 << 20));
      KEPT.add(Natives.makeReference(KEPT));
      for (int call = 0; call < 500; call++) {
        Natives.release(Natives.allocateByTailCall(100));
        Natives.deleteReference(Natives.makeReference(KEPT));
      }
    }
    if (arguments.length != 0) {
      Scenarios.dropHandle();
    }
  }
}
