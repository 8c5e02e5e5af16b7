package subject;

import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** The run fails, and the test passes. */
public final class TestNgSetUpCases {
  @BeforeClass
  public void setUpClass() {
    Natives.allocate(53);
  }

  @Test
  public void isClean() {}
}
