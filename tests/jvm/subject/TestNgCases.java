package subject;

import java.lang.reflect.Method;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.TestListenerAdapter;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The life cycle of TestNG. */
public final class TestNgCases {
  private long fixture;

  @BeforeMethod
  public void setUp() {
    fixture = Natives.allocate(10);
  }

  @AfterMethod
  public void tearDown(Method test) {
    if (!test.getName().equals("leaksInTearDown")) {
      Natives.release(fixture);
    }
    fixture = 0;
  }

  @Test
  public void leaks() {
    Natives.allocate(51);
  }

  @Test
  public void leaksInTearDown() {}

  @Test
  public void passesAfterThem() {}

  @Test
  public void skipsItself() {
    throw new SkipException("not today");
  }

  @DataProvider
  public Object[][] sizes() {
    return new Object[][] {{0}, {52}};
  }

  @Test(dataProvider = "sizes")
  public void row(int bytes) {
    if (bytes != 0) {
      Natives.allocate(bytes);
    }
  }

  @Test(invocationCount = 3)
  public void grows() {
    Growth.growHandles();
  }

  /** Prints what a build tool's listener would hear. */
  public static final class Printer extends TestListenerAdapter {
    @Override
    public void onTestSuccess(ITestResult result) {
      System.out.println("PASSED " + result.getName());
    }

    @Override
    public void onTestFailure(ITestResult result) {
      System.out.println("FAILED " + result.getName() + ": " + result.getThrowable().getMessage());
    }
  }
}
