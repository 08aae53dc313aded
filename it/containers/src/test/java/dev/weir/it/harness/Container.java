package dev.weir.it.harness;

import static java.util.stream.Collectors.joining;

import dev.weir.it.launcher.JettyEe10Launcher;
import dev.weir.it.launcher.JettyEe11Launcher;
import dev.weir.it.launcher.SeBootstrapLauncher;
import dev.weir.it.launcher.TomcatLauncher;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A server: its launcher, and the directories of jars that the build copies for it. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Container {
  TOMCAT_10(TomcatLauncher.class, "tomcat-10"),
  TOMCAT_11(TomcatLauncher.class, "tomcat-11"),
  TOMCAT_11_VIRTUAL(TomcatLauncher.class, "tomcat-11"),
  JETTY_EE10(JettyEe10Launcher.class, "jetty", "servlet-6.0", "websocket-ee10"),
  JETTY_EE11(JettyEe11Launcher.class, "jetty", "servlet-6.1", "websocket-ee11"),
  TOMCAT_WITH_WEIR(TOMCAT_10),
  JETTY_WITH_WEIR(JETTY_EE10),
  JERSEY_3_GRIZZLY(Rest.JERSEY_3, "jdk-http"),
  JERSEY_4_GRIZZLY(Rest.JERSEY_4, "jdk-http"),
  JERSEY_3_JDK(Rest.JERSEY_3, "grizzly"),
  RESTEASY_UNDERTOW(Rest.RESTEASY_UNDERTOW, "nothing");

  final String mainClass;
  private final Supplier<Stream<Path>> classPath;

  Container(Class<?> launcher, String... jarSets) {
    mainClass = launcher.getName();
    classPath =
        () ->
            Stream.of(jarSets).flatMap(set -> War.jarsIn(Path.of("target", "jars", set)).stream());
  }

  /** A container that has Weir and Jersey on its own class path. */
  Container(Container plain) {
    mainClass = plain.mainClass;
    classPath =
        () ->
            Stream.of(
                    plain.classPath.get().toList(),
                    War.jarsIn(Path.of("../test-app/target/weir-test-app/WEB-INF/lib")),
                    War.jarsIn(Path.of("target", "jars", "provider")),
                    War.jarsIn(War.CONSOLE),
                    Rest.JERSEY_3.jarsWithout("grizzly|jdk-http"))
                .flatMap(List::stream);
  }

  /** A JAX-RS runtime on a server of its own. Jersey has two, so one is left out. */
  Container(Rest runtime, String leftOut) {
    mainClass = SeBootstrapLauncher.class.getName();
    classPath = () -> runtime.jarsWithout(leftOut + "|container-servlet").stream();
  }

  String classPath() {
    return Stream.concat(Stream.of(Path.of("target", "classes")), classPath.get())
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }
}
