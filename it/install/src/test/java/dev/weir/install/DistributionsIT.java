package dev.weir.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.recipes.Section;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The README's XML and YAML, in WARs on Tomcat and Jetty as their makers ship them. */
class DistributionsIT {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @TempDir Path base;

  @BeforeEach
  void packTheWars() throws IOException {
    Section readme = Section.page("README.md");
    String filter =
        readme.blocks("xml").stream().filter(xml -> xml.contains("<filter>")).findFirst().get();
    pack("one", filter, Map.of("index.html", "hello"));
    pack(
        "more",
        filter.replaceAll("<init-param>.*</init-param>", ""),
        Map.of("WEB-INF/weir.yaml", readme.block("yaml"), "api/a.txt", "a", "health", "up"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"apache-tomcat-10.", "apache-tomcat-11."})
  void tomcat(String name) throws Exception {
    Path home = home(name);
    Path conf = Files.createDirectory(base.resolve("conf"));
    Files.createDirectory(base.resolve("temp"));
    try (Stream<Path> files = Files.list(home.resolve("conf"))) {
      for (Path file : files.toList()) {
        Files.copy(file, conf.resolve(file.getFileName()));
      }
    }
    String onLoopback =
        Files.readString(conf.resolve("server.xml"))
            .replace("port=\"8005\"", "port=\"-1\"")
            .replace("port=\"8080\"", "address=\"127.0.0.1\" port=\"0\"");
    Files.writeString(conf.resolve("server.xml"), onLoopback);

    try (var tomcat =
        new Program(
            base,
            "-Dcatalina.home=" + home,
            "-Dcatalina.base=" + base,
            "-cp",
            home + "/bin/bootstrap.jar" + File.pathSeparator + home + "/bin/tomcat-juli.jar",
            "org.apache.catalina.startup.Bootstrap")) {
      checkBothOn(tomcat.await("http-nio-127.0.0.1-auto-1-(\\d+)\""));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ee10", "ee11"})
  void jetty(String environment) throws Exception {
    // After an environment's module, the address would be that environment's and have no effect.
    try (var jetty =
        new Program(
            base,
            "-jar",
            home("jetty-home-") + "/start.jar",
            "jetty.http.host=127.0.0.1",
            "jetty.http.port=0",
            "--modules=http," + environment + "-deploy," + environment + "-annotations")) {
      jetty.await("(Started oejs.Server@)");
      checkBothOn(jetty.await("\\{127.0.0.1:([1-9]\\d+)}"));
    }
  }

  private void checkBothOn(String port) throws Exception {
    for (int left = 99; left >= 0; left--) {
      HttpResponse<String> passed = get(port, "/one/");
      assertThat(passed.body()).isEqualTo("hello");
      assertThat(passed.headers().firstValue("X-RateLimit-Remaining")).contains("" + left);
    }
    HttpResponse<String> refused = get(port, "/one/");
    Section readme = Section.page("README.md");
    assertThat(refused.statusCode()).isEqualTo(429);
    assertThat(refused.headers().map()).containsKeys("Retry-After", "X-RateLimit-Reset");
    assertThat(refused.body())
        .isEqualToIgnoringWhitespace(readme.block("http").split("\n\n", 2)[1]);

    HttpResponse<String> api = get(port, "/more/api/a.txt");
    assertThat(api.body()).isEqualTo("a");
    assertThat(api.headers().firstValue("X-RateLimit-Remaining")).contains("19");
    HttpResponse<String> health = get(port, "/more/health");
    assertThat(health.body()).isEqualTo("up");
    assertThat(health.headers().firstValue("X-RateLimit-Remaining")).isEmpty();
  }

  private HttpResponse<String> get(String port, String path) throws Exception {
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    return client.send(request.timeout(Duration.ofSeconds(30)).build(), BodyHandlers.ofString());
  }

  private void pack(String name, String xml, Map<String, String> files) throws IOException {
    Path file = Files.createDirectories(base.resolve("webapps")).resolve(name + ".war");
    try (var war = new ZipOutputStream(Files.newOutputStream(file))) {
      String root = "<web-app xmlns='https://jakarta.ee/xml/ns/jakartaee' version='6.0'>";
      add(war, "WEB-INF/web.xml", root + xml + "</web-app>");
      for (var entry : files.entrySet()) {
        add(war, entry.getKey(), entry.getValue());
      }
      for (Path jar : Jars.ofFilter()) {
        war.putNextEntry(new ZipEntry("WEB-INF/lib/" + jar.getFileName()));
        Files.copy(jar, war);
      }
    }
  }

  private static void add(ZipOutputStream war, String path, String text) throws IOException {
    war.putNextEntry(new ZipEntry(path));
    war.write(text.getBytes(UTF_8));
  }

  private static Path home(String name) throws IOException {
    try (Stream<Path> homes = Files.list(Path.of("target", "distributions").toAbsolutePath())) {
      return homes.filter(home -> home.getFileName().toString().startsWith(name)).findAny().get();
    }
  }
}
