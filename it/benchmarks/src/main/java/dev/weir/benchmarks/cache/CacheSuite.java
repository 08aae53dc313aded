package dev.weir.benchmarks.cache;

import static dev.weir.benchmarks.harness.Column.count;
import static dev.weir.benchmarks.harness.Column.keeps;
import static dev.weir.benchmarks.harness.Column.micros;
import static dev.weir.benchmarks.harness.Column.words;

import com.google.common.base.Verify;
import dev.weir.Weir;
import dev.weir.benchmarks.filter.Scenario;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Column;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.benchmarks.http.Answer;
import dev.weir.benchmarks.http.BodyServlet;
import dev.weir.benchmarks.http.Server;
import dev.weir.benchmarks.http.TomcatServer;
import dev.weir.benchmarks.http.Wrk;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.Servlet;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What keeping a hot URL's response costs its route, and what a replay costs, on Tomcat. */
public final class CacheSuite implements Suite {
  private enum Contestant {
    WITHOUT,
    WITH,
    REPLAY,
    SAME_REPLY
  }

  private final Wrk wrk = new Wrk();
  private final Map<String, URI> deployed = new HashMap<>();
  private @Nullable Server server;

  @Override
  public String name() {
    return "cache";
  }

  @Override
  public String caption() {
    return "Microseconds for each request for one URL on a saturated Tomcat, from wrk.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("step", "cache", "shared-cache"), new Axis("kilobytes", "1", "100"));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Table> tables() {
    Column step = words("Step", row -> "`" + row.cell().get("step") + "`");
    Column size = count("Body (kB)", "kilobytes");
    return List.of(
        new Table(
            "cache",
            step,
            size,
            micros("With it", "with"),
            micros("Without", "without"),
            keeps("The route keeps", "with", "without")),
        new Table(
            "cache-replay",
            step,
            size,
            micros("A replay", "replay"),
            micros("The same reply only", "same-reply"),
            keeps("A replay keeps", "replay", "same-reply")));
  }

  @Override
  public int defaultRounds() {
    return 21;
  }

  @Override
  public List<String> flags() {
    return Jvm.heap("1g");
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    URI uri = uri(Axis.constant(Contestant.class, contestant), cell);
    return List.of(wrk.nanosPerRequest(uri, true, cell, options));
  }

  private URI uri(Contestant contestant, Cell cell) throws Exception {
    if (server == null) {
      server = new TomcatServer();
    }
    String name = cell + " " + contestant;
    URI uri = deployed.get(name);
    if (uri == null) {
      uri = deploy(server, name, contestant, cell);
      int length = Answer.to(uri).expect(200).length();
      Verify.verify(length == bytes(cell), "%s sends %s bytes", name, length);
      deployed.put(name, uri);
    }
    return uri;
  }

  private URI deploy(Server server, String name, Contestant contestant, Cell cell)
      throws Exception {
    if (contestant == Contestant.SAME_REPLY) {
      Servlet same = replay(uri(Contestant.REPLAY, cell)).asServlet();
      return URI.create(server.deploy(name, same, Optional.empty()) + "/orders/7");
    }
    Quota quota = contestant == Contestant.REPLAY ? Quota.SINGLE : Quota.AMPLE;
    Weir.Builder rules = Peers.weir(Scenario.pathRules(1, quota));
    if (contestant != Contestant.WITHOUT) {
      rules.set("rules.api.fallback", cell.get("step")).set("rules.api.max-stale", "1h");
    }
    Weir weir = rules.build();
    String api =
        server.deploy(name, new BodyServlet(bytes(cell)), Optional.of(new WeirFilter(weir)));
    URI uri = URI.create(api + "/orders/7");
    if (contestant != Contestant.WITHOUT) {
      // A route that keeps nothing would be fast, so it has to show a replay first.
      Answer.to(uri).expect(200);
      Thread.sleep(200); // The copy is put away after the client has its last byte.
      weir.control().override("rules.api.mode", "degrade", "benchmark");
      replay(uri);
      weir.control().undo("rules.api.mode", "benchmark");
    }
    return uri;
  }

  private static Answer replay(URI uri) throws IOException {
    Answer answer = Answer.to(uri).expect(200);
    Verify.verify(answer.header("Weir-Fallback").isPresent(), "The answer is not from a cache");
    return answer;
  }

  private static int bytes(Cell cell) {
    return 1000 * cell.number("kilobytes");
  }
}
