package dev.weir.it.launcher;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * No servlet container: a WAR's classes and jars start the server of the JAX-RS runtime that is on
 * the class path.
 */
public final class SeBootstrapLauncher extends Launcher {
  private final Map<String, Integer> ports = new HashMap<>();

  public static void main(String[] args) throws Exception {
    new SeBootstrapLauncher().serve();
  }

  @Override
  void start() {}

  @Override
  int listen(String address) {
    return 0;
  }

  @Override
  Deployment deploy(String contextPath, String war) throws Exception {
    var loader = new URLClassLoader(unpack(war));
    Thread.currentThread().setContextClassLoader(loader);
    try {
      Class<?> application = loader.loadClass("dev.weir.it.app.rest.TestApplication");
      var server = (Map.Entry<?, ?>) application.getMethod("serve").invoke(null);
      ports.put(contextPath, (Integer) server.getKey());
      return new Deployment(true, loader, (AutoCloseable) server.getValue());
    } catch (InvocationTargetException e) {
      System.getLogger("launcher").log(System.Logger.Level.ERROR, "It did not start", e);
      return new Deployment(false, loader, loader);
    }
  }

  private static URL[] unpack(String war) throws IOException {
    Path directory = Files.createDirectory(Path.of(war + ".d"));
    List<URL> classPath = new ArrayList<>();
    try (FileSystem zip = FileSystems.newFileSystem(Path.of(war));
        Stream<Path> files = Files.walk(zip.getPath("WEB-INF"))) {
      for (Path file : files.toList()) {
        Path copy = Files.copy(file, directory.resolve(file.toString()));
        if (file.toString().matches("WEB-INF/(classes|lib/.*)")) {
          classPath.add(copy.toUri().toURL());
        }
      }
    }
    return classPath.toArray(URL[]::new);
  }

  @Override
  int ownPort(String contextPath) {
    return ports.getOrDefault(contextPath, 0);
  }

  @Override
  boolean owns(Thread thread) {
    return false;
  }
}
