package subject;

import junit.framework.TestCase;

/** JUnit 3 makes every instance first, and keeps them all. */
public final class Junit3Cases extends TestCase {
  private long fixture;
  private long field;

  @Override
  protected void setUp() {
    fixture = Natives.allocate(10);
  }

  @Override
  protected void tearDown() {
    Natives.release(fixture);
  }

  public void testLeaks() {
    Natives.allocate(31);
  }

  public void testLeavesInField() {
    field = Natives.allocate(32);
  }

  public void testIsClean() {
    Natives.release(Natives.allocate(33));
  }
}
