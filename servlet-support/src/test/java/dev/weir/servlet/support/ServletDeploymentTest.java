package dev.weir.servlet.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import dev.weir.spi.FrontEnd.Mapping;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application in a container that is neither Tomcat nor Jetty. */
class ServletDeploymentTest {
  private static final URLStreamHandler UNREADABLE =
      new URLStreamHandler() {
        @Override
        protected URLConnection openConnection(URL url) throws IOException {
          throw new IOException("only the container's cached copy is here");
        }
      };

  /** What the context's methods return, by their names. */
  private final Map<String, Object> answers =
      new HashMap<>(
          Map.of(
              "getInitParameterNames", Collections.emptyEnumeration(),
              "getServletRegistrations", Map.of()));

  private final ServletDeployment deployment =
      new ServletDeployment(fake(ServletContext.class, answers));

  private static <T> T fake(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }

  private static FilterRegistration filter(String name, String className, String pattern) {
    return fake(
        FilterRegistration.class,
        Map.of(
            "getName",
            name,
            "getClassName",
            className,
            "getUrlPatternMappings",
            List.of(pattern),
            "getServletNameMappings",
            List.of()));
  }

  /** As on Payara. */
  @Test
  void theRulesAreReadFromDiskWhereTheUrlNamesNoFile(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("weir 1%.yaml"), "rules: {sms: {limit: 0}}");
    answers.put("getResource", new URL("jndi", "", -1, "/WEB-INF/weir.yaml", UNREADABLE));
    answers.put("getRealPath", file.toString());

    try (Weir weir = deployment.weir(List::of)) {
      assertThat(weir.rule("sms").tryAcquire("ann").allowed()).isFalse();
    }
  }

  @Test
  void aWrongContextParamIsNamed() {
    answers.put("getInitParameterNames", Collections.enumeration(List.of("other", "weir.limit")));
    answers.put("getInitParameter", "many");

    assertThatThrownBy(() -> deployment.weir(List::of))
        .hasMessageContainingAll("context-param weir.limit", "many");
  }

  @Test
  void filtersAreToldApartByTheirClasses() {
    answers.put(
        "getFilterRegistrations",
        Map.of(
            "api", filter("api", "dev.weir.servlet.WeirFilter", "/api/*"),
            "root", filter("root", "dev.weir.servlet.WeirFilter", "/"),
            "last", filter("last", "dev.weir.servlet.LastFilter", "/*"),
            "proxy", filter("proxy", "com.example.Delegating", "/pages/*")));

    var application = deployment.describe(null);

    assertThat(application.filters())
        .isEqualTo(Map.of("api", List.of(new Mapping("/api/*", true)), "root", Mapping.ALL));
    assertThat(application.otherFilters()).containsExactly(new Mapping("/pages/*", true));
  }
}
