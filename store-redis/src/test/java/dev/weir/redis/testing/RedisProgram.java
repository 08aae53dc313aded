package dev.weir.redis.testing;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds redis-server, and installs it where there is none. {@code -Dredis.server} names another.
 */
final class RedisProgram {
  private static final Path CONDA_PREFIX =
      Path.of(System.getProperty("user.home"), ".cache", "weir", "redis");

  private static Path found;

  private RedisProgram() {}

  static synchronized Path path() {
    if (found == null) {
      found =
          find()
              .or(
                  () ->
                      "root".equals(System.getProperty("user.name"))
                          ? installWithApt()
                          : Optional.empty())
              .or(
                  () ->
                      install(
                          "micromamba",
                          "create",
                          "-y",
                          "-p",
                          CONDA_PREFIX.toString(),
                          "-c",
                          "conda-forge",
                          "redis-server"))
              .or(() -> install("brew", "install", "redis"))
              .orElseThrow(
                  () ->
                      new IllegalStateException(
                          "The tests need redis-server on the PATH. Run: sudo apt-get install redis-server (on a Mac: brew install redis)"));
    }
    return found;
  }

  private static Optional<Path> find() {
    return Optional.ofNullable(System.getProperty("redis.server"))
        .map(Path::of)
        .or(() -> onPath("redis-server"))
        .or(
            () ->
                Optional.of(CONDA_PREFIX.resolve("bin/redis-server")).filter(Files::isExecutable));
  }

  private static Optional<Path> onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private static Optional<Path> installWithApt() {
    return install("apt-get", "update")
        .or(() -> install("apt-get", "install", "-y", "redis-server"));
  }

  private static Optional<Path> install(String... command) {
    if (onPath(command[0]).isPresent()) {
      System.err.println("There is no redis-server, so running: " + String.join(" ", command));
      try {
        new ProcessBuilder(command)
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.INHERIT)
            .start()
            .waitFor();
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    return find();
  }
}
