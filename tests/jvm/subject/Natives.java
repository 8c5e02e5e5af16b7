package subject;

import java.nio.ByteBuffer;

/** The functions of natives.cpp. Where one takes {@code giveBack}, false makes it leak. */
final class Natives {
  static {
    System.loadLibrary("subject_natives");
  }

  private Natives() {}

  static native long allocate(int bytes);

  static native long allocateByTailCall(int bytes);

  static native void release(long handle);

  /** The copy lies there for a moment, like a dead word. */
  static native void copyToStackOf(int tid, long handle);

  static native ByteBuffer wrap(int bytes);

  static native void callBack(Runnable callback);

  /** A block that holds a global reference to its owner. */
  static native long makePeer(Object owner);

  static native void destroyPeer(long peer);

  static native long makeReference(Object target);

  static native void deleteReference(long reference);

  /** Makes a reference and deletes it. A native thread keeps the stale value. */
  static native void lendReferenceToWorker(Object target);

  static native void borrowCharacters(String text, boolean giveBack);

  static native void borrowBytes(byte[] bytes, boolean giveBack);

  static native void enterCritical(int[] outer, int[] inner, boolean giveBack);

  static native void enterStringCritical(String text, boolean giveBack);

  static native void enterMonitor(Object target, boolean giveBack);

  static native void pushFrame(boolean giveBack);

  static native void makeLocals(int count);

  static native void attachThread(boolean giveBack);

  static native void attachThreadAndDetachAtExit();

  /** On a thread that stays attached. */
  static native void makeLocalsOnWorker(int count, boolean giveBack);
}
