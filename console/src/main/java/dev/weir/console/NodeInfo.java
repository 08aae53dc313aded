package dev.weir.console;

import com.google.gson.JsonObject;
import jakarta.servlet.ServletContext;
import java.util.UUID;

/**
 * Identifies this node and its run, so that a page behind a load balancer can tell whose counts it
 * got.
 */
final class NodeInfo {
  final String id = UUID.randomUUID().toString().substring(0, 6);
  private final long start = System.nanoTime();

  JsonObject describe(ServletContext context) {
    var node = new JsonObject();
    node.addProperty("id", id);
    // Asking the network for the name could take seconds.
    node.addProperty("host", System.getenv("HOSTNAME"));
    node.addProperty("contextPath", context.getContextPath());
    node.addProperty("millis", (System.nanoTime() - start) / 1_000_000);
    return node;
  }
}
