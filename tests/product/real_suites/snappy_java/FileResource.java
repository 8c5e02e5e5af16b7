package org.xerial.util;

import java.net.URL;

/** Stands in for a helper of snappy-java's tests that Debian does not package. */
public final class FileResource {
  private FileResource() {}

  public static URL find(Class<?> neighbour, String name) {
    return neighbour.getResource(name);
  }
}
