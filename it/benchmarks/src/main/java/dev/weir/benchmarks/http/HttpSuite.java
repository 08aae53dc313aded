package dev.weir.benchmarks.http;

import static dev.weir.benchmarks.harness.Column.keeps;
import static dev.weir.benchmarks.harness.Column.micros;
import static dev.weir.benchmarks.harness.Column.words;

import com.google.common.base.Verify;
import dev.weir.benchmarks.filter.Bucket4jFilter;
import dev.weir.benchmarks.filter.HeadersFilter;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Column;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.servlet.WeirFilter;
import io.github.bucket4j.local.SynchronizationStrategy;
import jakarta.servlet.Filter;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.catalina.filters.RateLimitFilter;
import org.eclipse.jetty.ee10.servlets.DoSFilter;

/**
 * What a limiter costs a real server. All contestants are applications in one JVM and take short
 * turns, as the differences are smaller than those between two JVMs or two minutes.
 */
public final class HttpSuite implements Suite {
  private static final String JERSEY = "jersey";
  private static final String REFUSAL = "refusal";

  private final Wrk wrk = new Wrk();
  private final Map<String, Server> servers = new HashMap<>();
  private final Map<String, URI> deployed = new HashMap<>();

  @Override
  public String name() {
    return "http";
  }

  @Override
  public String caption() {
    return "Microseconds for each request on a saturated container, from wrk on the same machine.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(
        new Axis("container", "tomcat", "jetty"), new Axis("answer", "servlet", JERSEY, REFUSAL));
  }

  @Override
  public List<String> contestants() {
    return Axis.words(Contestant.values());
  }

  @Override
  public List<Table> tables() {
    Column container =
        words(
            "On",
            row ->
                (isTomcat(row.cell()) ? "Tomcat" : "Jetty")
                    + (is(JERSEY, row.cell()) ? ", Jersey" : ""));
    return List.of(
        new Table(
                "http",
                container,
                micros("Weir", "weir"),
                micros("Bucket4j", "bucket4j"),
                micros("Its own filter", "containers-own"),
                micros("Headers only", "headers-only"),
                micros("Bare", "bare"),
                keeps("Weir keeps, of headers only", "weir", "headers-only"))
            .where(row -> !is(REFUSAL, row.cell())),
        new Table(
                "http-refused",
                container,
                micros("Weir", "weir"),
                micros("Its own filter", "containers-own"),
                micros("The same reply only", "same-reply"),
                keeps("Weir keeps", "weir", "same-reply"))
            .where(row -> is(REFUSAL, row.cell())));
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
  public boolean enters(String contestant, Cell cell) {
    return (isTomcat(cell) || !is(JERSEY, cell))
        && switch (Axis.constant(Contestant.class, contestant)) {
          case WEIR -> true;
          case CONTAINERS_OWN -> !is(JERSEY, cell);
          case SAME_REPLY -> is(REFUSAL, cell);
          case BUCKET4J, HEADERS_ONLY, BARE -> !is(REFUSAL, cell);
        };
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    URI uri = uri(Axis.constant(Contestant.class, contestant), cell);
    return List.of(wrk.nanosPerRequest(uri, !is(REFUSAL, cell), cell, options));
  }

  /** The contestant's one resource, which is deployed and checked on first use. */
  private URI uri(Contestant contestant, Cell cell) throws Exception {
    String name = cell + " " + contestant;
    URI uri = deployed.get(name);
    if (uri == null) {
      uri = URI.create(deploy(name, contestant, cell) + "/orders/7");
      boolean hasHeaders = Answer.to(uri).header("X-RateLimit-Remaining").isPresent();
      boolean sendsThem = contestant != Contestant.BARE && contestant != Contestant.CONTAINERS_OWN;
      Verify.verify(hasHeaders == sendsThem, "%s sends the wrong headers", name);
      deployed.put(name, uri);
    }
    return uri;
  }

  private String deploy(String name, Contestant contestant, Cell cell) throws Exception {
    Server server = servers.get(cell.get("container"));
    if (server == null) {
      server = isTomcat(cell) ? new TomcatServer() : new JettyServer();
      servers.put(cell.get("container"), server);
    }
    if (is(JERSEY, cell)) {
      return server.deploy(name, contestant.jersey(), Optional.empty());
    }
    boolean refuses = is(REFUSAL, cell);
    Quota quota = refuses ? Quota.SINGLE : Quota.AMPLE;
    Filter filter =
        switch (contestant) {
          case WEIR -> new WeirFilter(Contestant.weir(quota));
          case BUCKET4J -> new Bucket4jFilter(quota, SynchronizationStrategy.LOCK_FREE, false);
          case CONTAINERS_OWN -> isTomcat(cell) ? new RateLimitFilter() : new DoSFilter();
          case HEADERS_ONLY -> new HeadersFilter(quota);
          case SAME_REPLY -> Answer.to(uri(Contestant.WEIR, cell)).expect(429).asFilter();
          case BARE -> null;
        };
    Map<String, String> parameters =
        contestant == Contestant.CONTAINERS_OWN ? parameters(cell, quota) : Map.of();
    return server.deploy(name, new BodyServlet(2), Optional.ofNullable(filter), parameters);
  }

  private static Map<String, String> parameters(Cell cell, Quota quota) {
    return isTomcat(cell)
        ? Map.of("bucketRequests", Integer.toString(quota.permits()), "exposeHeaders", "true")
        // Jetty's filter keeps a time for each permit.
        : Map.of(
            "maxRequestsPerSec",
            Integer.toString(Math.min(quota.permits(), 500_000)),
            "delayMs",
            "-1");
  }

  private static boolean isTomcat(Cell cell) {
    return cell.get("container").equals("tomcat");
  }

  private static boolean is(String answer, Cell cell) {
    return cell.get("answer").equals(answer);
  }
}
