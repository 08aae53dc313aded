package dev.weir.benchmarks.harness;

import com.google.common.base.Throwables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another JVM on this one's class path. */
public final class Jvm {
  private Jvm() {}

  public static ProcessBuilder of(
      List<String> flags, Options options, Class<?> main, List<String> args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.addAll(options.flags());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(args);
    return new ProcessBuilder(command);
  }

  /** The heap is touched up front, or page faults would be charged to whoever allocates. */
  public static List<String> heap(String size) {
    return List.of("-Xms" + size, "-Xmx" + size, "-XX:+AlwaysPreTouch");
  }

  /** Ends this JVM when any thread throws, so that no figure is taken from half a load. */
  public static void exitOnFailure() {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          System.err.print(Throwables.getStackTraceAsString(failure));
          System.exit(1);
        });
  }
}
