package subject;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;

/** Threads that never end, and never leak, but keep handles moving between stacks and objects. */
final class BusyThreads {
  private static final BlockingQueue<Long> FIRST = new ArrayBlockingQueue<>(16);
  private static final BlockingQueue<Long> SECOND = new ArrayBlockingQueue<>(16);
  private static final ExecutorService POOL = Executors.newCachedThreadPool(Scenarios::daemon);
  private static volatile int lastOwnerHash;

  private BusyThreads() {}

  private interface Step {
    void run() throws Exception;
  }

  static void start() {
    repeat(() -> FIRST.put(Natives.allocate(64)));
    repeat(() -> SECOND.put((long) FIRST.take()));
    repeat(() -> Natives.release(SECOND.take()));
    repeat(BusyThreads::leaveToCleaner);
    repeat(() -> POOL.submit(Scenarios::giveAllBack).get());
    repeat(Scenarios::detachThreads);
    // All kinds but the last, which keeps some memory for good.
    repeat(() -> CleanWork.run(ThreadLocalRandom.current().nextInt(9) + 10));
  }

  private static void leaveToCleaner() {
    long handle = Natives.allocate(128);
    Object owner = new Object();
    Cleaners.register(owner, () -> Natives.release(handle));
    // The JDK loses the action of an object that is collected while it is being registered.
    lastOwnerHash = System.identityHashCode(owner);
  }

  private static void repeat(Step step) {
    Runnable loop =
        () -> {
          try {
            while (true) {
              step.run();
              Thread.sleep(ThreadLocalRandom.current().nextInt(3));
            }
          } catch (Exception error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(3);
          }
        };
    Scenarios.daemon(loop).start();
  }
}
