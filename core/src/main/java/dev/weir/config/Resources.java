package dev.weir.config;

import static dev.weir.rule.internal.Preconditions.forbid;
import static dev.weir.rule.internal.Preconditions.require;

import dev.weir.spi.FrontEnd;
import dev.weir.spi.ThrottledLog;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The files and classes that settings can name. */
public final class Resources {
  private static final String CLASSPATH = "classpath:";

  private final ClassLoader loader;
  private final FrontEnd.Resources web;

  /** Where each location was last found on disk. */
  private final Map<String, File> files = new ConcurrentHashMap<>();

  /** The resources of the calling thread's application. */
  public Resources(FrontEnd.Resources web) {
    this.loader =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), Resources.class.getClassLoader());
    this.web = web;
  }

  boolean exists(String location) {
    return find(location) != null;
  }

  boolean isOnDisk(String location) {
    URL url = find(location);
    return url != null && isFile(url);
  }

  private static boolean isFile(URL url) {
    return url.getProtocol().equals("file");
  }

  /**
   * Asks the disk itself about a file that lies there. Tomcat's URLs read from its cache, which
   * also keeps half a file, and remembers that one was missing while an editor replaced it.
   */
  private @Nullable URL find(String location) {
    try {
      URL url = lookUp(location);
      if (url != null && !isFile(url)) {
        return url;
      }
      if (url != null) {
        files.put(location, toFile(url));
      }
      File file = files.get(location);
      return file != null && file.exists() ? file.toURI().toURL() : null;
    } catch (MalformedURLException e) {
      return null;
    }
  }

  private @Nullable URL lookUp(String location) throws MalformedURLException {
    if (location.startsWith(CLASSPATH)) {
      return loader.getResource(location.substring(CLASSPATH.length()).replaceFirst("^/", ""));
    }
    // Containers throw for a path that leaves the application.
    URL inWar = location.startsWith("/") && !location.contains("..") ? web.find(location) : null;
    var file = new File(location);
    return inWar != null ? inWar : file.exists() ? file.toURI().toURL() : null;
  }

  private static File toFile(URL url) {
    try {
      return Path.of(url.toURI()).toFile();
    } catch (URISyntaxException | IllegalArgumentException e) {
      return new File(url.getPath()); // Some class loaders do not escape their URLs.
    }
  }

  /** A file of the web application, on the class path or on disk. */
  byte[] read(String location, int most) {
    URL url = find(location);
    if (url == null) {
      throw new IllegalArgumentException(
          "there is no such file; give a /WEB-INF/ path, a path on disk or classpath:NAME");
    }
    forbid(url.getPath().endsWith("/"), "that is a directory, not a file");
    try {
      URLConnection connection = url.openConnection();
      connection.setUseCaches(false); // or a jar stays open after undeploy
      try (InputStream in = connection.getInputStream()) {
        byte[] content = in.readNBytes(most + 1);
        forbid(content.length > most, "the file is larger than " + (most >> 20) + " MiB");
        return content;
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("the file cannot be read; check its permissions");
    }
  }

  <T> T instantiate(String name, Class<T> type) {
    try {
      Class<?> found = Class.forName(name, true, loader);
      require(type.isAssignableFrom(found), "the class must implement " + type.getName());
      return type.cast(found.getConstructor().newInstance());
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "there is no such class; give its full name, with $ before a nested one");
    } catch (InvocationTargetException | LinkageError e) {
      throw new IllegalArgumentException(
          "making the class threw "
              + ThrottledLog.describe(Objects.requireNonNullElse(e.getCause(), e)));
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "the class must be public, with a public constructor without arguments");
    }
  }

  <T> ServiceLoader<T> services(Class<T> type) {
    return ServiceLoader.load(type, loader);
  }
}
