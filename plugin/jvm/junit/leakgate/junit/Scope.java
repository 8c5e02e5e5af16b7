package leakgate.junit;

/** A test, or a class's set-up and tear-down, from when its harness starts it until its check. */
final class Scope {
  /** Jupiter's unique id, or null under another harness. */
  final String id;

  final String name;
  final boolean isTest;
  final int round;
  final int rounds;

  /** The leaked bytes and blocks, after the check. */
  final long[] counted = new long[2];

  CheckedRun run;
  /** Why it cannot be checked, or null. */
  volatile String refusal;

  volatile int ending = Library.ENDED_NORMALLY;

  private Scope(String id, String name, boolean isTest, int round, int rounds) {
    this.id = id;
    this.name = name;
    this.isTest = isTest;
    this.round = round;
    this.rounds = rounds;
  }

  static Scope ofClass(String id, String name) {
    return new Scope(id, name, false, 0, 1);
  }

  static Scope ofTest(String id, String name) {
    return ofRound(id, name, 0, 1);
  }

  static Scope ofRound(String id, String name, int round, int rounds) {
    return new Scope(id, name, true, round, rounds);
  }

  /**
   * Returns the failure, or null. Memory that only {@code droppedInstance} holds counts as lost.
   */
  AssertionError check(Object droppedInstance) {
    return run.close(this, droppedInstance);
  }
}
