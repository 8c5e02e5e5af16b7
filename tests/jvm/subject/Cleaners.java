package subject;

/** java.lang.ref.Cleaner, or on JDK 8 its forerunner. */
public final class Cleaners {
  private static Object cleaner;

  private Cleaners() {}

  public static synchronized void register(Object owner, Runnable action) {
    try {
      if (System.getProperty("java.specification.version").equals("1.8")) {
        Class.forName("sun.misc.Cleaner")
            .getMethod("create", Object.class, Runnable.class)
            .invoke(null, owner, action);
        return;
      }
      Class<?> type = Class.forName("java.lang.ref.Cleaner");
      if (cleaner == null) {
        cleaner = type.getMethod("create").invoke(null);
      }
      type.getMethod("register", Object.class, Runnable.class).invoke(cleaner, owner, action);
    } catch (ReflectiveOperationException missing) {
      throw new AssertionError(missing);
    }
  }
}
