package subject;

import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.zip.Deflater;

/** A service for `leakgate attach`. It reads lines of "COMMAND COUNT", and answers each with 0. */
public final class CommandedService {
  private static final List<Object> KEPT = new ArrayList<>();

  private CommandedService() {}

  static void lose() {
    Natives.allocate(2000);
    Natives.makeReference(new Object());
  }

  static void hold() {
    KEPT.add(Natives.allocate(300));
    KEPT.add(Natives.makePeer(KEPT));
  }

  static void serve() {
    Natives.release(Natives.allocateByTailCall(100));
    Natives.deleteReference(Natives.makeReference(KEPT));
    Natives.borrowBytes(new byte[10], true);
    Natives.enterCritical(new int[1], new int[1], true);
    new Deflater().end();
  }

  static void holdJdkMemory() {
    KEPT.add(new Deflater());
    KEPT.add(java.nio.ByteBuffer.allocateDirect(1 << 20));
  }

  public static void main(String[] arguments) throws Exception {
    serve();
    for (Scanner input = new Scanner(System.in); input.hasNext(); System.out.println(0)) {
      java.lang.reflect.Method command = CommandedService.class.getDeclaredMethod(input.next());
      for (int count = input.nextInt(); count > 0; count--) {
        command.invoke(null);
      }
    }
  }
}
