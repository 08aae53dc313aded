package dev.weir.benchmarks.operating;

import static dev.weir.benchmarks.harness.Column.figure;
import static dev.weir.benchmarks.harness.Column.words;

import com.google.common.base.Stopwatch;
import com.google.common.base.Verify;
import dev.weir.Weir;
import dev.weir.benchmarks.filter.Exchange;
import dev.weir.benchmarks.filter.Scenario;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Row;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.observe.Event;
import dev.weir.servlet.WeirFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One thread's requests through the filter, while 1,000 rules are changed again and again. */
public final class ReloadSuite implements Suite {
  private static final int RULES = 1000;
  private static final Path FILE = Path.of("target/reloaded.yaml").toAbsolutePath();

  /** It would log each change. Held, or the level is forgotten. */
  private static final Logger LOG = Logger.getLogger("dev.weir");

  private final Semaphore reloads = new Semaphore(0);
  private @Nullable Weir weir;
  private Runnable request = () -> {};
  private int edits;

  @Override
  public String name() {
    return "reload";
  }

  @Override
  public String caption() {
    return "Requests through the filter on one thread. A reload changes all of 1,000 rules and an"
        + " override one, and each follows as soon as the last has applied.";
  }

  @Override
  public List<Axis> axes() {
    return List.of();
  }

  @Override
  public List<String> contestants() {
    return List.of("nothing", "reloads", "overrides");
  }

  @Override
  public List<Table> tables() {
    return List.of(
        new Table(
                "reload",
                words("Beside", Row::contestant),
                figure("A second", "%,.1f", row -> row.own(4)),
                figure("Throughput", "%.0f%%", row -> 100 * row.of("nothing") / row.own(0)),
                figure("Longest request (ms)", "%.1f", row -> row.worst(1)),
                figure("Outside collections", "%.1f", row -> row.worst(2)),
                figure("Waits for a lock", "%.0f", row -> row.worst(3)))
            .byContestant());
  }

  @Override
  public List<String> flags() {
    return Jvm.heap("1g");
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    if (weir == null) {
      LOG.setLevel(Level.SEVERE);
      edit();
      weir = Weir.builder().config(FILE.toString()).build();
      weir.control()
          .addListener(
              event -> {
                if (event.kind() == Event.Kind.RELOADED) {
                  reloads.release();
                }
              });
      request = new Exchange(Exchange.start(new WeirFilter(weir))).admissions(0, 1);
      for (String each : contestants()) {
        turn(weir, each, options.number("warmup", 2000));
      }
    }
    return turn(weir, contestant, options.number("time", 2000));
  }

  private List<Double> turn(Weir weir, String beside, int millis) throws Exception {
    var requests = new Requests(request);
    var figures = new FutureTask<>(requests);
    new Thread(figures).start();
    Stopwatch time = Stopwatch.createStarted();
    int changes = 0;
    if (beside.equals("nothing")) {
      Thread.sleep(millis);
    }
    for (; time.elapsed().toMillis() < millis; changes++) {
      if (beside.equals("reloads")) {
        edit();
        Verify.verify(reloads.tryAcquire(30, TimeUnit.SECONDS), "An edit was not applied");
      } else {
        weir.control().override("rules.api.limit", nextQuota().window(), "benchmark");
      }
    }
    requests.stop();
    List<Double> all = new ArrayList<>(figures.get());
    all.add(1000.0 * changes / time.elapsed().toMillis());
    weir.control().undo("rules.api.limit", "benchmark");
    return all;
  }

  private void edit() throws IOException {
    var yaml = new StringBuilder();
    Scenario.pathRules(RULES, nextQuota())
        .forEach((key, value) -> yaml.append(key + ": " + value + "\n"));
    Files.writeString(FILE, yaml);
  }

  private Quota nextQuota() {
    return new Quota(Quota.AMPLE.permits() - edits++, Quota.AMPLE.period());
  }
}
