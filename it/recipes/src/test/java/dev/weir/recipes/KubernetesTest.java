package dev.weir.recipes;

import static dev.weir.recipes.Site.PEER;
import static dev.weir.recipes.Visitor.after;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.redis.testing.RedisServer;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class KubernetesTest extends OnSite {
  private static final String INGRESS = "10.244.3.7";

  @AfterEach
  void forgetTheEnvironment() {
    System.clearProperty("REDIS_URL");
    System.clearProperty("WEIR_SECRET");
    System.clearProperty("INGRESS_RANGE");
  }

  @Test
  void podsShareEachClientsLimitAndNeverRefuseAProbe() throws Exception {
    Section recipe = Section.recipe("Kubernetes");
    JsonNode pod = new JsonMapper().valueToTree(new Yaml().load(recipe.block("yml")));
    JsonNode container = pod.at("/spec/containers/0");
    try (RedisServer redis = RedisServer.start();
        Site other = new Site(folder.resolve("other"))) {
      for (JsonNode variable : container.get("env")) {
        System.setProperty(
            variable.get("name").asString(),
            variable.has("valueFrom") ? redis.url() : variable.get("value").asString());
      }
      // A busy machine must not pass for an outage.
      site.context.addParameter("weir.store-timeout", "10s");
      other.context.addParameter("weir.store-timeout", "10s");
      Visitor first = site.weir(recipe.block("yaml")).serveOk();
      Visitor second = other.weir(recipe.block("yaml")).serveOk();

      assertRefusedBy("address", after(60, 200, () -> visit(first, INGRESS, "192.0.2.1")));
      assertRefusedBy("address", visit(second, INGRESS, "192.0.2.1"));
      assertRefusedBy("address", visit(second, "192.0.2.1", "192.0.2.99"));
      assertThat(visit(second, INGRESS, "192.0.2.2").statusCode()).isEqualTo(200);

      for (JsonNode path :
          List.of(
              container.at("/livenessProbe/httpGet/path"),
              container.at("/readinessProbe/httpGet/path"),
              pod.at("/metadata/annotations/prometheus.io~1path"))) {
        assertThat(first.get(path.asString(), PEER, "192.0.2.1").statusCode()).isEqualTo(200);
      }

      redis.kill();
      assertThat(visit(first, INGRESS, "192.0.2.3").statusCode()).isEqualTo(200);
    }
  }

  private static HttpResponse<String> visit(Visitor pod, String peer, String forwardedFor)
      throws Exception {
    return pod.get("/", PEER, peer, "X-Forwarded-For", forwardedFor);
  }
}
