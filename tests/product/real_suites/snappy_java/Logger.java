package org.xerial.util.log;

/** Stands in for the logger of snappy-java's tests, which Debian does not package. */
public final class Logger {
  private Logger() {}

  public static Logger getLogger(Class<?> owner) {
    return new Logger();
  }

  public void debug(Object message) {}

  public void info(Object message) {}
}
