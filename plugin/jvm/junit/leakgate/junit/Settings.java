package leakgate.junit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.function.UnaryOperator;

/** The parameters {@code leakgate.NAME} of one run. */
final class Settings {
  private final UnaryOperator<String> parameters;

  /** {@code parameters} gives null for a name that is not set. */
  Settings(UnaryOperator<String> parameters) {
    this.parameters = parameters;
  }

  /** For a harness that has no parameters of its own. Looks where JUnit 5 would. */
  static Settings ofThisJvm() {
    Properties file = new Properties();
    try (InputStream in = Settings.class.getResourceAsStream("/junit-platform.properties")) {
      if (in != null) {
        file.load(in);
      }
    } catch (IOException unreadable) {
      throw new UncheckedIOException("leakgate: cannot read junit-platform.properties", unreadable);
    }
    return new Settings(name -> System.getProperty(name, file.getProperty(name)));
  }

  boolean isEnabled() {
    String value = System.getenv("LEAKGATE_ENABLED");
    if (value == null || value.isEmpty()) {
      value = parameters.apply("leakgate.enabled");
    }
    String word = value == null ? "1" : value.trim().toLowerCase(Locale.ROOT);
    return !Arrays.asList("0", "false", "no", "off").contains(word);
  }

  /** As {@link Library#beginRun} takes them. */
  byte[] encode() {
    StringBuilder settings = new StringBuilder();
    List<String> names = Arrays.asList(Library.decode(Library.optionNames()).split(", "));
    warnOfOtherProperties(names);
    for (String name : names) {
      String value = parameters.apply("leakgate." + name);
      if (value != null) {
        settings.append(name + '\0' + value.trim() + '\0');
      }
    }
    return Library.encode(settings.toString());
  }

  // No error, because a build may keep a path of its own in a property such as leakgate.home.
  private static void warnOfOtherProperties(List<String> names) {
    for (String property : System.getProperties().stringPropertyNames()) {
      String[] parts = property.split("\\.", 2);
      if (parts.length == 2 && parts[0].equals("leakgate") && !names.contains(parts[1])) {
        System.err.println("leakgate: the property " + property + " is no option, and is ignored."
            + " The options are: " + String.join(", ", names) + ".");
      }
    }
  }
}
