package dev.weir.install;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A JVM of its own, which works and logs in one folder. */
final class Program implements AutoCloseable {
  private final Process process;
  private final Path log;

  Program(Path folder, String... arguments) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Stream<String> command = Stream.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    log = folder.resolve("output.log");
    process =
        new ProcessBuilder(Stream.concat(command, Stream.of(arguments)).toList())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  /** Waits until the output has a match, and returns its first group. */
  String await(String regex) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plusSeconds(120);
    while (true) {
      boolean isOver = process.waitFor(0, SECONDS) || Instant.now().isAfter(deadline);
      String output = Files.readString(log);
      Matcher found = Pattern.compile(regex, Pattern.DOTALL).matcher(output);
      if (found.find()) {
        return found.group(1);
      }
      assertThat(isOver).withFailMessage("No %s in:%n%s", regex, output).isFalse();
      Thread.sleep(50);
    }
  }

  @Override
  public void close() {
    List<ProcessHandle> all =
        Stream.concat(process.descendants(), Stream.of(process.toHandle())).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }
}
