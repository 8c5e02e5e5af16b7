package subject;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Each method is one test's body, for both harnesses. scenarios.py has the right verdicts. */
final class Scenarios {
  private static final List<Object> KEPT = new ArrayList<>();
  private static final Map<Object, Object> WEAKLY_KEPT = new WeakHashMap<>();
  private static final ExecutorService POOL = Executors.newSingleThreadExecutor(Scenarios::daemon);
  private static final ClassValue<Owner> OWNERS =
      new ClassValue<Owner>() {
        @Override
        protected Owner computeValue(Class<?> type) {
          return new Owner();
        }
      };
  private static final ThreadLocal<Recorder> RECORDERS = new ThreadLocal<>();
  private static long staticHandle;

  private Scenarios() {}

  private interface Versioned {
    int VERSION = Integer.getInteger("version", 1);
  }

  private static class Resource implements Versioned {
    private int uses;
  }

  private static final class Owner extends Resource {
    private final long handle = Natives.allocate(1234);
  }

  /** Keeps its arguments, as a mocking library does. */
  private static final class Recorder {
    private final List<Object> arguments = Arrays.asList(new Owner());
  }

  private static final class PeerOwner {
    private final long peer = Natives.makePeer(this);
    private long more;
  }

  /** Runs a method of this class or a neighbour, or "work123". From "_" on, `test` is ignored. */
  static void run(String test) throws Throwable {
    String name = test.split("_")[0];
    if (name.matches("work\\d+")) {
      CleanWork.run(Integer.parseInt(name.substring("work".length())));
      return;
    }
    Class<?> owner = name.matches("(grow|steady).*") ? Growth.class : Scenarios.class;
    if (name.matches(".*(Jdk|Jna).*")) {
      owner = name.contains("Jdk") ? JdkMemory.class : JnaWork.class;
    }
    try {
      owner.getDeclaredMethod(name).invoke(null);
    } catch (InvocationTargetException thrown) {
      throw thrown.getCause();
    }
  }

  static Thread daemon(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    return thread;
  }

  static void nothing() {}

  static void startBusyThreads() {
    BusyThreads.start();
  }

  static void dropHandle() {
    Natives.allocate(1000);
  }

  static void dropHandleThatAServiceThreadOnceHad() {
    for (File task : new File("/proc/self/task").listFiles()) {
      if (isNamed(task, "Service Thread")) {
        Natives.copyToStackOf(Integer.parseInt(task.getName()), Natives.allocate(1000));
      }
    }
  }

  private static boolean isNamed(File task, String name) {
    try {
      return Files.readAllLines(task.toPath().resolve("comm")).contains(name);
    } catch (IOException ended) {
      return false;
    }
  }

  static void dropOneOfTwoLikeCalls() {
    long first = Natives.allocate(1000);
    Natives.allocate(1000); // The second of two.
    Natives.release(first);
  }

  static void dropTailCalledHandle() {
    Natives.allocateByTailCall(1000);
  }

  static void dropHandleInCallback() {
    Natives.callBack(Scenarios::dropHandle);
  }

  static void dropHandleOnPool() throws Exception {
    POOL.submit(Scenarios::dropHandle).get();
    Thread.sleep(100); // Until the worker waits again.
  }

  static void dropWeaklyKeptOwner() {
    WEAKLY_KEPT.put(new Owner(), true);
  }

  static void dropOwnerThatItsPeerHolds() {
    new PeerOwner();
  }

  static void dropHandleInCleaner() {
    long handle = Natives.allocate(1000);
    Cleaners.register(new Object(), () -> Long.hashCode(handle));
  }

  static void dropReference() {
    Natives.makeReference(new Object());
  }

  static void dropReferenceThatAThreadOnceHad() throws Exception {
    CountDownLatch deleted = new CountDownLatch(1);
    Runnable work =
        () -> {
          long[] references = new long[100];
          Arrays.setAll(references, index -> Natives.makeReference(KEPT));
          Arrays.stream(references).forEach(Natives::deleteReference);
          deleted.countDown();
          LockSupport.park();
          KEPT.add(references);
        };
    daemon(work).start();
    deleted.await();
    dropReference();
  }

  static void dropReferenceThatAWorkerWasLent() {
    Natives.lendReferenceToWorker(KEPT);
    dropReference();
  }

  /** More than the quarantine holds. A deleted reference must not keep its object alive. */
  static void deleteManyReferences() {
    Object target = new Object();
    WeakReference<Object> watcher = new WeakReference<>(target);
    long[] references = new long[140_000];
    for (int index = 0; index < references.length; index++) {
      references[index] = Natives.makeReference(target);
    }
    Arrays.stream(references).forEach(Natives::deleteReference);
    for (int count = 0; count < 20_000; count++) {
      Natives.deleteReference(Natives.makeReference(target));
    }
    target = null;
    System.gc();
    if (watcher.get() != null) {
      throw new AssertionError("the object is still alive");
    }
  }

  /** HotSpot's blocks of references start at multiples of 64, and threads keep those addresses. */
  static void makeNoReferenceLikeABlock() throws Exception {
    POOL.submit(() -> Natives.deleteReference(Natives.makeReference(KEPT))).get();
    long[] references = new long[16];
    Arrays.setAll(references, index -> Natives.makeReference(KEPT));
    Arrays.stream(references).forEach(Natives::deleteReference);
    if (Arrays.stream(references).anyMatch(reference -> reference % 64 == 0)) {
      throw new AssertionError(Arrays.toString(references));
    }
  }

  static void loadLeakyLibrary() {
    System.loadLibrary("subject_leaky");
  }

  static void dropConnection() throws Exception {
    DriverManager.getConnection("jdbc:sqlite::memory:");
  }

  static void keepCharacters() {
    Natives.borrowCharacters("text", false);
  }

  static void keepBytes() {
    Natives.borrowBytes(new byte[100], false);
  }

  static void stayCritical() {
    Natives.enterCritical(new int[10], new int[10], false);
  }

  static void stayCriticalInString() {
    Natives.enterStringCritical("\u20ac", false);
  }

  static void stayCriticalOnPool() throws Exception {
    POOL.submit(Scenarios::stayCritical).get();
    Thread.sleep(100);
  }

  static void keepMonitor() {
    Natives.enterMonitor(new Object(), false);
  }

  static void keepFrame() {
    Natives.pushFrame(false);
  }

  static void endAttached() {
    Natives.attachThread(false);
  }

  static void pileUpLocals() {
    Natives.makeLocalsOnWorker(513, false);
  }

  static void giveAllBack() {
    Natives.release(Natives.allocateByTailCall(10));
    Natives.deleteReference(Natives.makeReference(KEPT));
    Natives.destroyPeer(new PeerOwner().peer);
    Natives.borrowCharacters("text", true);
    Natives.borrowBytes(new byte[100], true);
    Natives.borrowBytes(new byte[0], true);
    Natives.enterCritical(new int[10], new int[10], true);
    Natives.enterStringCritical("\u20ac", true);
    Natives.enterMonitor(new Object(), true);
    Natives.pushFrame(true);
    Natives.makeLocals(2000);
  }

  static void detachThreads() {
    Natives.attachThread(true);
    Natives.attachThreadAndDetachAtExit();
  }

  static void stayWithinLocals() {
    Natives.makeLocalsOnWorker(512, false);
    Natives.makeLocalsOnWorker(2000, true);
  }

  static void holdInField() {
    KEPT.add(new Owner());
  }

  static void holdInThreadLocal() {
    RECORDERS.set(new Recorder());
  }

  static void holdInSystemProperty() {
    System.getProperties().put("owner", new Owner());
  }

  static void holdInStatic() {
    Natives.release(staticHandle);
    staticHandle = Natives.allocate(100);
  }

  static void holdInOtherWays() {
    KEPT.add(Natives.allocate(100));
    KEPT.add(new long[] {Natives.allocate(100)});
    KEPT.add(secondHalf(Natives.wrap(100)));
    KEPT.add(Natives.makeReference(new Owner()));
    ByteBuffer table = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder());
    KEPT.add(table.putLong(Natives.allocate(100)));
  }

  private static ByteBuffer secondHalf(ByteBuffer buffer) {
    buffer.position(buffer.capacity() / 2);
    return buffer.slice();
  }

  static void holdInClassValue() {
    OWNERS.get(Scenarios.class);
  }

  static void dropClassReference() {
    Natives.makeReference(Scenarios.class);
  }

  static void holdThroughPeer() {
    PeerOwner owner = new PeerOwner();
    owner.more = Natives.allocate(100);
    KEPT.add(owner.peer);
  }

  static void holdOnWaitingThread() throws Exception {
    holdInLocalVariable(work -> daemon(work).start());
  }

  static void holdOnVirtualThread() throws Exception {
    if (Double.parseDouble(System.getProperty("java.specification.version")) >= 21) {
      Method create = Executors.class.getMethod("newVirtualThreadPerTaskExecutor");
      Executor threads = (Executor) create.invoke(null);
      KEPT.add(threads);
      holdInLocalVariable(threads);
    }
  }

  private static void holdInLocalVariable(Executor executor) throws Exception {
    CountDownLatch allocated = new CountDownLatch(1);
    executor.execute(
        () -> {
          long handle = Natives.allocate(100);
          allocated.countDown();
          LockSupport.park();
          Natives.release(handle);
        });
    allocated.await();
    Thread.sleep(50); // Until it has parked.
  }

  static void freeInSlowCleaner() {
    long handle = Natives.allocate(100);
    Cleaners.register(
        new Object(),
        () -> {
          LockSupport.parkNanos(50_000_000);
          Natives.release(handle);
        });
  }

  @SuppressWarnings({"deprecation", "removal"})
  static void freeInFinalizer() {
    long handle = Natives.allocate(100);
    new Object() {
      @Override
      protected void finalize() {
        Natives.release(handle);
      }
    };
  }

  static void forgetAll() {
    KEPT.clear();
  }

  static void collect() {
    System.gc();
  }

  static void throwAfterHolding() {
    holdInField();
    throw new IllegalStateException("left pending");
  }
}
