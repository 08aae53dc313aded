package dev.weir.config;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Application;
import dev.weir.spi.FrontEnd.Mapping;
import dev.weir.spi.FrontEnd.Parameter;
import dev.weir.spi.FrontEnd.WebSockets;
import dev.weir.spi.RequestHandler;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import dev.weir.testing.Eventually;
import dev.weir.testing.Logs;
import dev.weir.testing.MapStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules in an application at /shop, whose filter is mapped as each test says. */
class DeploymentCheckTest {
  private final Logs logs = new Logs();
  private final Shop shop = new Shop();
  private Weir weir;
  @TempDir Path folder;

  private static final class Shop implements Application {
    final Map<String, List<Mapping>> filters = new HashMap<>();
    List<Mapping> otherFilters = List.of();
    WebSockets webSockets;

    @Override
    public String contextPath() {
      return "/shop";
    }

    @Override
    public boolean hasSureMappings() {
      return true;
    }

    @Override
    public Map<String, List<Mapping>> filters() {
      return filters;
    }

    @Override
    public List<Mapping> otherFilters() {
      return otherFilters;
    }

    @Override
    public WebSockets webSockets() {
      return webSockets;
    }
  }

  private void map(String filter, String pattern) {
    shop.filters.put(filter, List.of(new Mapping(pattern, true)));
  }

  private void build(String yaml) throws IOException {
    var store = new MapStore.Provider();
    store.isShared = false;
    Path file = Files.writeString(folder.resolve("weir.yaml"), yaml);
    weir = Weir.builder().store(store).config(file.toString()).build();
  }

  private RequestHandler start(String pattern, String yaml) throws IOException {
    map("weir", pattern);
    build(yaml);
    return weir.handler(FrontEnd.named("weir").in(shop));
  }

  private static String rule(String match) {
    return "rules: {a: {match: '" + match + "', limit: 0}}";
  }

  @AfterEach
  void close() {
    weir.close();
    logs.close();
  }

  @ParameterizedTest
  @CsvSource({
    "/api/*, /*",
    "/api/*, /api",
    "/api/*, /{version}/orders",
    "/api/*, *.pdf",
    "/api/v1/*, POST /api/**",
    "/login, /login/",
    "*.do, /pay/*",
    "*.do, /pay/{step}",
    "*.do, /pay/now.do",
    "*.html, /news/index.html",
    "/index.jsp, /",
    "*, /any",
    "/*, /shopping/*"
  })
  void pathsThatMeetTheMappingPass(String pattern, String match) throws IOException {
    start(pattern, rule(match));

    assertThat(logs.lines()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "/api/*, /apis/*",
    "/api/v1/*, /api",
    "/api/*, /",
    "/login, /login/{step}",
    "/login, *.pdf",
    "*.do, *.pdf",
    "*.do, /pay/now",
    "/api/*, '/a, /b'"
  })
  void pathsOutsideItStopTheStart(String pattern, String match) {
    assertThatThrownBy(() -> start(pattern, rule(match)))
        .hasMessageContainingAll("weir.yaml", match, "is mapped to " + pattern);
  }

  @Test
  void anotherFilterWillDoUnlessTheRuleIsKeptFromIt() throws IOException {
    map("pages", "/pages/*");
    start("/api/*", rule("/pages/*") + "\nlimit: 1/h");

    assertThatThrownBy(
            () ->
                weir.handler(
                    FrontEnd.named("weir").with(List.of(new Parameter("decides", "a", "")))))
        .hasMessageContaining("\"weir\" is mapped to /api/*")
        .hasMessageNotContaining("\"pages\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{limit: 0, match: '/api/a, /b'}          | condition 2: no request",
        "{limit: 0, match: /api/a, exempt: /api/*} | it never applies",
        "{limit: 0, match: /api/a, except: /api/*} | it never applies",
        "{limit: 0, exempt: /shop/health}          | Did you mean \"/health\"?",
        "{limit: 0, except: GET /shop}             | Did you mean \"GET /\"?"
      })
  void whatMayBeMeantIsWarnedOfOnce(String yaml, String warning) throws IOException {
    start("/api/*", yaml);
    weir.handler(FrontEnd.named("weir"));

    assertThat(logs.lines()).singleElement().asString().contains(warning);
  }

  @Test
  void whatAPlaceholderGivesIsNotQuoted() {
    String version = System.getProperty("java.vm.specification.version");

    assertThatThrownBy(() -> start("/api/*", rule("/shop/v${java.vm.specification.version}")))
        .hasMessageContaining("is mapped to")
        .hasMessageNotContaining("/v" + version);
  }

  @Test
  void aRuleThatAnAnnotationNamesMayMatchAnything() throws IOException {
    build("rules: {a: {match: /WEB-INF/a, limit: 0}}");
    weir.handler(FrontEnd.provider(request -> true).in(shop));
    assertThatThrownBy(() -> weir.annotatedRules().complete()).hasMessageContaining("WEB-INF");

    weir.annotatedRules().refer(List.of("a"), "@UseRule");
    weir.annotatedRules().complete();
  }

  @Test
  void outsideAContainerTheApplicationsPathIsWarnedOf() throws IOException {
    build(rule("/orders/*"));
    var onApi =
        new Application() {
          @Override
          public List<Mapping> providerMappings() {
            return List.of(new Mapping("/api/*", true));
          }
        };
    weir.handler(FrontEnd.provider(request -> true).in(onApi));

    assertThat(logs.lines()).singleElement().asString().contains("\"/api/orders/*\"?");
  }

  @Test
  void messagesNeedAContainerWithWebSocket() {
    shop.webSockets = new WebSockets(false, Map.of());

    assertThatThrownBy(() -> start("/*", "messages: 1/h")).hasMessageContaining("Add its module");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{messages: 1/h, except: '/feed/{id}'}",
        "{messages: 1/h, match: /chat/*}",
        "{messages: 1/h, mode: shadow}",
        "{concurrency: 1}",
        "{concurrency: 1, match: POST /feed/*}",
        "{concurrency: 1, match: /feed/*, except: 'header:Upgrade=websocket'}",
        "{limit: 1/h, match: /feed/*}"
      })
  void anEndpointThatNoRuleNeedsToSeeMayLackTheConfigurator(String yaml) throws IOException {
    shop.webSockets = new WebSockets(true, Map.of("/chat/{room}", true, "/feed/{id}", false));
    start("/*", yaml);

    assertThat(logs.lines()).isEmpty();
  }

  @Test
  void anEditThatCannotApplyLeavesTheLastGoodRules() throws IOException {
    RequestHandler handler = start("/api/*", rule("/api/*"));

    Files.writeString(folder.resolve("weir.yaml"), rule("/apis/*"));

    Eventually.until("the edit is read", () -> !logs.lines().isEmpty());
    assertThat(logs.lines().get(0)).contains("keeps the last good rules", "is mapped to /api/*");
    assertThat(handler.begin(get("/api/a"), Phase.AFTER_SIGN_IN, Endpoint.PLAIN).reply())
        .isNotNull();
  }

  @Test
  void pathsOfAFilterThatMayDelegateToWeirOnlyWarn() throws IOException {
    shop.otherFilters = List.of(new Mapping("/api/*", true));
    start("/login", rule("/api/*"));

    assertThat(logs.lines()).singleElement().asString().contains("no request for these paths");
  }
}
