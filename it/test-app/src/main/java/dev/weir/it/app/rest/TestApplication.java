package dev.weir.it.app.rest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.weir.Weir;
import dev.weir.jaxrs.WeirFeature;
import jakarta.ws.rs.SeBootstrap;
import jakarta.ws.rs.core.Application;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** Has the properties in rest.properties, and the parts that its key "parts" lists. */
public final class TestApplication extends Application {
  private final Properties properties = new Properties();
  private final Set<Class<?>> classes = new HashSet<>();
  private final Set<Object> singletons = new HashSet<>();

  private boolean isOnItsOwnServer;

  public TestApplication() throws IOException, ClassNotFoundException {
    try (InputStream in = getClass().getResourceAsStream("/rest.properties")) {
      properties.load(requireNonNull(in));
    }
    for (String part : properties.getProperty("parts").split(",", -1)) {
      switch (part) {
        case "WeirFeature" -> classes.add(WeirFeature.class);
        case "new WeirFeature()" -> singletons.add(new WeirFeature());
        case "new WeirFeature(weir)" ->
            singletons.add(new WeirFeature(Weir.builder().set("limit", "2/h").build()));
        case "proxies" -> singletons.addAll(Inherited.proxies());
        default -> classes.add(Class.forName(getClass().getPackageName() + "." + part));
      }
    }
  }

  /** Starts the runtime's own server on a free loopback port. Gives the port, and what stops it. */
  public static Map.Entry<Integer, AutoCloseable> serve() throws Exception {
    var where =
        SeBootstrap.Configuration.builder()
            .host("127.0.0.1")
            .port(SeBootstrap.Configuration.FREE_PORT);
    var application = new TestApplication();
    application.isOnItsOwnServer = true;
    SeBootstrap.Instance server =
        SeBootstrap.start(application, where.build()).toCompletableFuture().get();
    return Map.entry(
        server.configuration().port(), () -> server.stop().toCompletableFuture().get());
  }

  /** Jersey starts on the common pool, whose threads do not see this application's jars. */
  private void lendClassLoader() {
    if (isOnItsOwnServer) {
      Thread.currentThread().setContextClassLoader(getClass().getClassLoader());
    }
  }

  @Override
  public Set<Class<?>> getClasses() {
    lendClassLoader();
    return classes;
  }

  @Override
  @SuppressWarnings("deprecation")
  public Set<Object> getSingletons() {
    return singletons;
  }

  @Override
  public Map<String, Object> getProperties() {
    lendClassLoader();
    return properties.stringPropertyNames().stream().collect(toMap(name -> name, this::value));
  }

  private Object value(String name) {
    String text = properties.getProperty(name);
    return text.equals("false") ? (Object) false : text;
  }
}
