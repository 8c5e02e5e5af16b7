package subject;

import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import leakgate.junit.Leakgate;
import org.junit.After;
import org.junit.Assert;
import org.junit.Assume;
import org.junit.Before;
import org.junit.BeforeClass;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.experimental.ParallelComputer;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** The life cycle of JUnit 4. */
public final class Junit4Cases {
  private long fixture;
  private long field;

  @Before
  public void setUp() {
    fixture = Natives.allocate(10);
  }

  @After
  public void tearDown() {
    Natives.release(fixture);
  }

  @Test
  public void leaks() {
    Natives.allocate(41);
  }

  @Test
  public void leavesInField() {
    field = Natives.allocate(42);
  }

  @Test(timeout = 600_000)
  public void leaksUnderTimeout() {
    Natives.allocate(43);
  }

  @Test
  public void staysUnderThreshold() {
    Leakgate.setThreshold(44);
    Natives.allocate(44);
  }

  @Test
  public void failsByItself() {
    Assert.fail("its own failure");
  }

  @Test
  public void skipsItself() {
    Assume.assumeTrue(false);
  }

  @Test
  @Ignore
  public void isIgnored() {}

  @Test
  public void runsOtherTests() {
    Assert.assertTrue(JUnitCore.runClasses(Clean.class).wasSuccessful());
  }

  /** Passes. */
  public static final class Clean {
    @Test
    public void isClean() {}
  }

  /** Only the second case leaks. */
  @RunWith(Parameterized.class)
  public static final class Rows {
    @Parameterized.Parameter public int bytes;

    @Parameterized.Parameters
    public static Iterable<Integer> sizes() {
      return Arrays.asList(0, 45, 0);
    }

    @Test
    public void row() {
      if (bytes != 0) {
        Natives.allocate(bytes);
      }
    }
  }

  /** The class fails, and its test passes. */
  public static final class LeakySetUp {
    @BeforeClass
    public static void setUpClass() {
      Natives.allocate(46);
    }

    @Test
    public void isClean() {}
  }

  /** Its main asks JUnit to run the tests in parallel. */
  public static final class Scheduled {
    public static void main(String[] arguments) {
      JUnitCore.runClasses(ParallelComputer.methods(), Scheduled.class);
    }

    @Test
    public void leaks() {
      Natives.allocate(47);
    }

    @Test
    public void isClean() {}
  }

  /** Its main runs the two tests at the same time, on threads of its own. */
  public static final class Parallel {
    private static final CyclicBarrier BOTH = new CyclicBarrier(2);

    public static void main(String[] arguments) {
      for (String test : new String[] {"first", "second"}) {
        Request request = Request.method(Parallel.class, test);
        new Thread(() -> new JUnitCore().run(request).getFailures().forEach(System.out::println))
            .start();
      }
    }

    @Test
    public void first() throws Exception {
      BOTH.await();
    }

    @Test
    public void second() throws Exception {
      BOTH.await();
    }
  }
}
