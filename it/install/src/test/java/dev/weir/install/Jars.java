package dev.weir.install;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The jars that Maven resolves for a user. */
final class Jars {
  private Jars() {}

  /** What the README's one dependency brings. */
  static List<Path> ofFilter() throws IOException {
    return in("filter");
  }

  /** What all of Weir's artifacts bring. */
  static List<Path> all() throws IOException {
    return Stream.concat(ofFilter().stream(), in("others").stream()).toList();
  }

  /** A jar's artifact. */
  static String name(Path jar) {
    return jar.getFileName().toString().replace(".jar", "");
  }

  private static List<Path> in(String folder) throws IOException {
    try (Stream<Path> jars = Files.list(Path.of("target", "jars", folder).toAbsolutePath())) {
      return jars.toList();
    }
  }
}
