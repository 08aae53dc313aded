package dev.weir.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import jakarta.servlet.DispatcherType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Builds a WAR file: the test application as Maven packed it, with a web.xml and other files.
 * Filters run in the order in which they are added. Class names are those of {@code it/test-app}.
 */
public final class War {
  private static final String PACKAGE = "dev.weir.it.app.";
  public static final Path CONSOLE = Path.of("target", "jars", "console");

  private static final String CONTROL = "Endings$Control";

  private final StringBuilder webXml = new StringBuilder();
  private final Map<String, byte[]> files = new HashMap<>();
  private Set<DispatcherType> dispatchers = Set.of();
  private final List<Path> jars = new ArrayList<>();
  private final StringBuilder properties = new StringBuilder();
  private boolean hasProvider;
  private boolean discovers;
  private boolean hasLastFilter = true;
  private boolean hasProviderInitializer = true;
  private Rest runtime;
  private String contextPath;

  public War() {
    filter("control", PACKAGE + "ControlFilter", "/control/*");
  }

  /** Lets the container find the initializers in the filter's jar, as it does by default. */
  public War discovering() {
    discovers = true;
    hasLastFilter = false;
    return this;
  }

  /** As on an embedded server, where nothing registers Weir's last filter. */
  public War withoutLastFilter() {
    hasLastFilter = false;
    return this;
  }

  /** As on an embedded server, where nothing runs the provider's initializer. */
  public War withoutProviderInitializer() {
    hasProviderInitializer = false;
    return this;
  }

  public War contextPath(String contextPath) {
    this.contextPath = contextPath;
    return this;
  }

  Optional<String> contextPath() {
    return Optional.ofNullable(contextPath);
  }

  public War yaml(String text) {
    return file("/WEB-INF/weir.yaml", text);
  }

  public War file(String path, String text) {
    return file(path, text.getBytes(UTF_8));
  }

  public War file(String path, byte[] content) {
    files.put(path, content);
    return this;
  }

  public War contextParam(String name, String value) {
    return xml(parameter("context-param", name, value));
  }

  public War fakeClock() {
    return listener("FakeClockListener");
  }

  public boolean hasFakeClock() {
    return webXml.indexOf("FakeClockListener") >= 0;
  }

  /** Offers the store {@code talking}, which logs when it is opened and closed. */
  public War talkingStore() {
    return file(
        "/WEB-INF/classes/META-INF/services/dev.weir.store.StoreProvider",
        PACKAGE + "TalkingStore");
  }

  public War listener(String className) {
    return xml(tag("listener", tag("listener-class", PACKAGE + className)));
  }

  /** Maps the filters that are added from here on for every kind of dispatch. */
  public War everyDispatcher() {
    dispatchers = EnumSet.allOf(DispatcherType.class);
    return this;
  }

  /** Adds Weir's filter on every path, with init-params written as {@code name=value}. */
  public War weirFilter(String name, String... initParams) {
    return weirFilterOn("/*", name, initParams);
  }

  public War weirFilterOn(String urlPattern, String name, String... initParams) {
    return filter(name, "dev.weir.servlet.WeirFilter", urlPattern, initParams);
  }

  /** Maps Weir's last filter here, by hand. */
  public War lastFilter() {
    return filter("last", "dev.weir.servlet.LastFilter", "/*");
  }

  public War filter(String className) {
    return filter(className, PACKAGE + className, "/*");
  }

  private War filter(String name, String className, String urlPattern, String... initParams) {
    String filterName = tag("filter-name", name);
    String parameters = initParams(initParams);
    String async = tag("async-supported", "true");
    xml(tag("filter", filterName, tag("filter-class", className), async, parameters));
    String kinds = tags("dispatcher", dispatchers.stream().map(Enum::name).toList());
    return xml(tag("filter-mapping", filterName, tag("url-pattern", urlPattern), kinds));
  }

  public War okServlet(String... urlPatterns) {
    return servlet("OkServlet", urlPatterns);
  }

  public War servlet(String className, String... urlPatterns) {
    String name = tag("servlet-name", className);
    String async = tag("async-supported", "true");
    xml(tag("servlet", name, tag("servlet-class", PACKAGE + className), async));
    return xml(tag("servlet-mapping", name, tags("url-pattern", List.of(urlPatterns))));
  }

  /** Adds a servlet of the console's jar, with init-params written as {@code name=value}. */
  public War console(String className, String urlPattern, String... initParams) {
    String name = tag("servlet-name", className);
    String type = tag("servlet-class", "dev.weir.console." + className);
    xml(tag("servlet", name, type, initParams(initParams)));
    xml(tag("servlet-mapping", name, tag("url-pattern", urlPattern)));
    jars.removeAll(jarsIn(CONSOLE));
    return jars(CONSOLE);
  }

  /** Adds every jar of a directory to WEB-INF/lib. */
  public War jars(Path directory) {
    jars.addAll(jarsIn(directory));
    return this;
  }

  static List<Path> jarsIn(Path directory) {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds Weir's JAX-RS provider, for a runtime that the server has. */
  public War provider() {
    hasProvider = true;
    return jars(Path.of("target", "jars", "provider"));
  }

  /** Adds the provider and a JAX-RS runtime. */
  public War runtime(Rest runtime) {
    this.runtime = runtime;
    jars.addAll(runtime.jarsWithout("grizzly|jdk-http"));
    return provider();
  }

  /** Adds a JAX-RS application on every path, with these parts of {@code TestApplication}. */
  public War application(String... parts) {
    return applicationOn("", true, parts);
  }

  /** Adds a JAX-RS application below a path, to start with the WAR or with its first request. */
  public War applicationOn(String prefix, boolean isEager, String... parts) {
    property("parts", String.join(",", parts));
    if (runtime == null) {
      return this;
    }
    String name = tag("servlet-name", "rest");
    xml(
        tag(
            "servlet",
            name,
            tag("servlet-class", runtime.servlet),
            parameter("init-param", "jakarta.ws.rs.Application", PACKAGE + "rest.TestApplication"),
            parameter("init-param", "resteasy.servlet.mapping.prefix", prefix),
            isEager ? tag("load-on-startup", "1") : "",
            tag("async-supported", "true"),
            tag("multipart-config")));
    return xml(tag("servlet-mapping", name, tag("url-pattern", prefix + "/*")));
  }

  /** Adds authentication, the front end, and the handlers of /ends/* and /download/*. */
  public War endings() {
    return hasProvider
        ? application(
            "WeirFeature", "Authentication", "Downloads", "Endings", "Endings$Mapper", CONTROL)
        : filter("IdentityFilter")
            .weirFilter("weir")
            .servlet("EndingServlet", "/ends/*")
            .servlet("DownloadServlet", "/download/*");
  }

  /** Adds the front end, authentication behind it, and the handlers of /ends/* and /reads/*. */
  public War readings() {
    if (hasProvider) {
      return application("WeirFeature", "Authentication", "Endings", "Readings");
    }
    String name = tag("servlet-name", "reads");
    String type = tag("servlet-class", PACKAGE + "ReadingServlet");
    xml(tag("servlet", name, type, tag("async-supported", "true"), tag("multipart-config")));
    xml(tag("servlet-mapping", name, tag("url-pattern", "/reads/*")));
    return weirFilter("weir").filter("IdentityFilter").servlet("EndingServlet", "/ends/*");
  }

  /** Adds authentication, the front end, and the handler of {@code Storefront} on every path. */
  public War storefront() {
    filter("WitnessFilter").filter("IdentityFilter");
    return hasProvider
        ? application("WeirFeature", "StorefrontResource")
        : weirFilter("weir").servlet("StorefrontServlet", "/*");
  }

  /** Whether the application takes a test's commands even where there is no servlet container. */
  boolean hasControlResource() {
    return properties.indexOf(CONTROL) >= 0;
  }

  /** Gives the JAX-RS application a property. */
  public War property(String name, String value) {
    properties.append(name).append('=').append(value).append('\n');
    return file("/WEB-INF/classes/rest.properties", properties.toString());
  }

  /** Adds to web.xml. */
  public War xml(String elements) {
    webXml.append(elements).append('\n');
    return this;
  }

  void writeTo(Path war) {
    if (hasLastFilter && webXml.indexOf("WeirFilter") >= 0) {
      listener("LastFilterListener");
      hasLastFilter = false;
    }
    // The last attribute and the ordering spare the container a scan of every jar. With
    // both, Jetty would not find the provider's either.
    file(
        "/WEB-INF/web.xml",
        """
        <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="%s">
        <absolute-ordering>%s<name>weir_console</name>%s</absolute-ordering>
        %s</web-app>
        """
            .formatted(
                !hasProvider && !discovers,
                hasProviderInitializer ? tag("name", "weir") : "",
                discovers ? tag("name", "weir_filter") : "",
                webXml));
    try {
      Files.copy(Path.of("target", "weir-test-app.war"), war);
      try (FileSystem zip = FileSystems.newFileSystem(war, Map.of("noCompression", true))) {
        for (Path jar : jars) {
          Files.copy(jar, zip.getPath("/WEB-INF/lib/" + jar.getFileName()));
        }
        for (var file : files.entrySet()) {
          Path path = zip.getPath(file.getKey());
          Files.createDirectories(path.getParent());
          Files.write(path, file.getValue());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String initParams(String... written) {
    return Arrays.stream(written)
        .map(parameter -> parameter.split("=", 2))
        .map(pair -> parameter("init-param", pair[0], pair[1]))
        .collect(joining());
  }

  private static String parameter(String element, String name, String value) {
    return tag(element, tag("param-name", name), tag("param-value", value));
  }

  private static String tags(String name, List<String> contents) {
    return contents.stream().map(content -> tag(name, content)).collect(joining());
  }

  private static String tag(String name, String... content) {
    return "<" + name + ">" + String.join("", content) + "</" + name + ">";
  }
}
