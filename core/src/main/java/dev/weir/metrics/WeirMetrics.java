package dev.weir.metrics;

import dev.weir.Weir;
import dev.weir.control.Control;
import dev.weir.metrics.internal.Meters;
import dev.weir.metrics.internal.Meters.Series;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Weir's meters in Micrometer, which the application must bring. They are read when they are
 * published, and so cost a request nothing. They come and go with the rules.
 *
 * <pre>{@code
 * new WeirMetrics(weir).bindTo(registry);
 * }</pre>
 */
public final class WeirMetrics implements MeterBinder, AutoCloseable {
  private final Control control;
  private final Tags tags;
  private final List<Binding> bindings = new ArrayList<>();

  public WeirMetrics(Weir weir) {
    this(weir, Tags.empty());
  }

  /** With tags that tell this Weir from another in the same registry. */
  public WeirMetrics(Weir weir, Iterable<Tag> tags) {
    this.control = weir.control();
    this.tags = Tags.of(tags);
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    var binding = new Binding(registry);
    bindings.add(binding);
    control.addRulesWatcher(binding);
    binding.run();
  }

  /** Takes the meters out again, for a registry that outlives the application. */
  @Override
  public synchronized void close() {
    for (Binding binding : bindings) {
      control.removeRulesWatcher(binding);
      binding.show(List.of());
    }
    bindings.clear();
  }

  /** The series is kept here, since a registry holds it only weakly. */
  private record Bound(Series series, Meter meter) {}

  private final class Binding implements Runnable {
    private final MeterRegistry registry;
    private final Map<String, Bound> bound = new HashMap<>();

    Binding(MeterRegistry registry) {
      this.registry = registry;
    }

    @Override
    public void run() {
      synchronized (WeirMetrics.this) {
        if (bindings.contains(this)) {
          show(Meters.of(control));
        }
      }
    }

    void show(List<Series> all) {
      var gone = new HashMap<>(bound);
      for (Series series : all) {
        String key = series.metric().id + series.tags();
        if (gone.remove(key) == null) {
          bound.put(key, new Bound(series, register(series)));
        }
      }
      gone.values().forEach(old -> registry.remove(old.meter));
      bound.keySet().removeAll(gone.keySet());
    }

    private Meter register(Series series) {
      Tags own = tags.and(series.tags().toArray(String[]::new));
      return series.metric().isCounter
          ? FunctionCounter.builder(series.metric().id, series, Series::read)
              .description(series.metric().help)
              .tags(own)
              .register(registry)
          : Gauge.builder(series.metric().id, series, Series::read)
              .description(series.metric().help)
              .tags(own)
              .register(registry);
    }
  }
}
