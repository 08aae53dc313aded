package dev.weir.jaxrs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.glassfish.jersey.internal.MapPropertiesDelegate;
import org.glassfish.jersey.server.ApplicationHandler;
import org.glassfish.jersey.server.ContainerRequest;
import org.glassfish.jersey.server.ResourceConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jersey on a server that does not tell who is calling. */
class NoAddressTest {
  @Path("page")
  public static class Page {
    @GET
    public String get() {
      return "ok";
    }
  }

  @Path("annotated")
  public static class Annotated {
    @GET
    @RateLimit("1/h")
    public String get() {
      return "ok";
    }
  }

  private Weir weir;

  private ApplicationHandler start(Class<?> resource, Map<String, String> settings) {
    Weir.Builder builder = Weir.builder();
    settings.forEach(builder::set);
    weir = builder.build();
    return new ApplicationHandler(
        new ResourceConfig(resource)
            .property("jakarta.ws.rs.loadServices", false)
            .property("jersey.config.server.wadl.disableWadl", true)
            .register(new WeirFeature(weir)));
  }

  @AfterEach
  void close() {
    weir.close();
  }

  @ParameterizedTest
  @CsvSource({"match, /*", "by, ip + user", "match, ip=10.0.0.0/8"})
  void aRuleByAddressStopsTheStart(String key, String value) {
    assertThatThrownBy(() -> start(Page.class, Map.of("limit", "1/h", key, value)))
        .hasMessageContainingAll("Weir cannot start", "Write by: user");
  }

  @Test
  void soDoesAConditionOnTheAddress() {
    var settings = Map.of("limit", "0", "match", "ip=10.0.0.0/8");

    assertThatThrownBy(() -> start(Page.class, settings)).hasMessageContaining("Take ip= out");
  }

  @Test
  void andAnAnnotation() {
    assertThatThrownBy(() -> start(Annotated.class, Map.of()))
        .hasMessageContainingAll("Annotated-get", "Write by: user");
  }

  @Test
  void requestsWithoutTheirKeyShareOneCount() throws Exception {
    ApplicationHandler jersey = start(Page.class, Map.of("limit", "1/h", "by", "header:Key"));

    assertThat(List.of(status(jersey, null), status(jersey, null), status(jersey, "a")))
        .containsExactly(200, 429, 200);
  }

  private static int status(ApplicationHandler jersey, String key) throws Exception {
    URI base = URI.create("http://127.0.0.1/");
    var request =
        new ContainerRequest(
            base, base.resolve("page"), "GET", null, new MapPropertiesDelegate(), null);
    if (key != null) {
      request.header("Key", key);
    }
    return jersey.apply(request).get().getStatus();
  }
}
