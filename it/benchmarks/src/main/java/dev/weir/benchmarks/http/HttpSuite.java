package dev.weir.benchmarks.http;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Ratio;
import dev.weir.benchmarks.harness.Suite;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a limiter costs a real server. All contestants are applications in one Tomcat and take short
 * turns, as the differences are smaller than those between two JVMs or two minutes.
 */
public final class HttpSuite implements Suite {
  private final Map<String, URI> deployed = new HashMap<>();
  private @Nullable Server server;

  @Override
  public String name() {
    return "http";
  }

  @Override
  public String caption() {
    return "Nanoseconds for each request on a saturated Tomcat, from wrk on the same machine.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("handler", "servlet", "jersey"));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Ratio> ratios() {
    return Axis.words(Contestant.HEADERS_ONLY, Contestant.BUCKET4J, Contestant.BARE).stream()
        .map(peer -> new Ratio("throughput / " + peer, "weir", List.of(peer)))
        .toList();
  }

  @Override
  public int defaultRounds() {
    return 21;
  }

  @Override
  public double measure(String contestant, Cell cell, Options options) throws Exception {
    if (server == null) {
      server = new Server();
    }
    String handler = cell.get("handler");
    String name = handler + "-" + contestant;
    URI uri = deployed.get(name);
    if (uri == null) {
      uri =
          server.deploy(
              name, Axis.constant(Contestant.class, contestant), handler.equals("jersey"));
      deployed.put(name, uri);
      Wrk.nanosPerRequest(uri, options.number("warmup", 8000));
    }
    return Wrk.nanosPerRequest(uri, options.number("time", 1000));
  }
}
