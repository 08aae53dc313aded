package dev.weir.it.harness;

import dev.weir.it.launcher.JettyEe10Launcher;
import dev.weir.it.launcher.JettyEe11Launcher;
import dev.weir.it.launcher.TomcatLauncher;
import java.io.File;
import java.nio.file.Path;
import java.util.StringJoiner;

/** A servlet container: its launcher, and the directories of jars that the build copies for it. */
public enum Container {
  TOMCAT_10(TomcatLauncher.class, "tomcat-10"),
  TOMCAT_11(TomcatLauncher.class, "tomcat-11"),
  JETTY_EE10(JettyEe10Launcher.class, "jetty", "servlet-6.0"),
  JETTY_EE11(JettyEe11Launcher.class, "jetty", "servlet-6.1");

  final String mainClass;
  final String classPath;

  Container(Class<?> launcher, String... jarSets) {
    var path = new StringJoiner(File.pathSeparator).add(Path.of("target", "classes").toString());
    for (String set : jarSets) {
      path.add(Path.of("target", "jars", set) + File.separator + "*");
    }
    mainClass = launcher.getName();
    classPath = path.toString();
  }
}
