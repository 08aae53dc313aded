package dev.weir.testing;

import dev.weir.concurrency.Bulkhead;
import dev.weir.rule.internal.Overload;
import dev.weir.store.Time;
import dev.weir.testing.Story.Phase;
import dev.weir.wait.Waiters;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** Seeded Poisson arrivals at a backend behind a concurrency limit, in virtual time. */
public final class Simulation {
  private static final int SERVICE_TIMES_IN_A_PHASE = 2000;
  private static final long SHORTEST_PHASE_MICROS = 30_000_000;
  private static final int TURNS_IN_A_PHASE = 40;

  /** A limit under test. */
  public interface Door {
    /** What to run when the request ends, or nothing if it is refused. */
    Optional<Runnable> enter();
  }

  /**
   * The last phase of a story. A tenth of it is given to settle in.
   *
   * @param goodput in a flood, the share of the pool's time that was used; otherwise the share of
   *     requests that were admitted. Settling is included.
   * @param slowdown the 99th percentile of latency over that of service time, once settled
   * @param slowdownThroughout the same with the settling
   */
  public record Outcome(double goodput, double slowdown, double slowdownThroughout) {}

  private record Job(long arrived, long service, Runnable leave) {}

  private record Running(Job job, long ends) {}

  private final Backend backend;
  private final long length;
  private final SplittableRandom arrivals;
  private final SplittableRandom services;
  private final Queue<Job> queue = new ArrayDeque<>();
  private final Queue<Running> running =
      new PriorityQueue<>(Comparator.comparingLong(Running::ends));
  private long now;

  private Simulation(Backend backend, long seed) {
    this.backend = backend;
    length = Math.max(SHORTEST_PHASE_MICROS, SERVICE_TIMES_IN_A_PHASE * backend.micros());
    arrivals = new SplittableRandom(seed);
    services = arrivals.split();
  }

  /** The door is made from a clock in microseconds. */
  public static Outcome run(
      Story story, Backend backend, long seed, Function<LongSupplier, Door> doors) {
    var simulation = new Simulation(backend, seed);
    Door door = doors.apply(() -> simulation.now);
    Outcome last = null;
    for (Phase phase : story.phases) {
      last = simulation.play(phase, door);
    }
    return last;
  }

  /** The bulkhead of {@code concurrency: auto}. */
  public static Door auto(LongSupplier micros) {
    Time time = Time.of(() -> Instant.EPOCH.plusNanos(1000 * micros.getAsLong()));
    Bulkhead bulkhead = new Bulkhead(Overload.AUTO, new Waiters(time));
    return () -> {
      if (!bulkhead.tryEnter()) {
        return Optional.empty();
      }
      long began = bulkhead.now();
      return Optional.of(() -> bulkhead.leave(began, false));
    };
  }

  private Outcome play(Phase phase, Door door) {
    long start = now;
    long pool = Math.round(backend.pool() * phase.pool());
    var throughout = new Latencies();
    var settled = new Latencies();
    double offered = 0;
    double admitted = 0;
    double worked = 0;
    double arrival = (double) start;
    while (arrival < start + length) {
      boolean endsFirst = !running.isEmpty() && running.peek().ends() <= arrival;
      long next = endsFirst ? running.peek().ends() : (long) arrival;
      worked += (double) (next - now) * Math.min(pool, running.size());
      now = next;
      if (endsFirst) {
        Job job = running.remove().job();
        job.leave().run();
        throughout.add(job, now);
        if (now - start > length / 10) {
          settled.add(job, now);
        }
      } else {
        offered++;
        Optional<Runnable> leave = door.enter();
        if (leave.isPresent()) {
          admitted++;
          long service = 1 + (long) (backend.drawMicros(services) * phase.serviceTime());
          queue.add(new Job(now, service, leave.get()));
        }
        boolean isHigh = (now - start) * TURNS_IN_A_PHASE / length % 2 == 1;
        double load = isHigh ? phase.high() : phase.low();
        arrival += arrivals.nextExponential() * backend.micros() / (load * backend.pool());
      }
      while (running.size() < pool && !queue.isEmpty()) {
        Job job = queue.remove();
        running.add(new Running(job, now + job.service()));
      }
    }
    return new Outcome(
        phase.high() > 1 ? worked / (pool * length) : admitted / offered,
        settled.slowdown(),
        throughout.slowdown());
  }

  private static final class Latencies {
    private final LongStream.Builder latencies = LongStream.builder();
    private final LongStream.Builder services = LongStream.builder();

    void add(Job job, long ended) {
      latencies.add(ended - job.arrived());
      services.add(job.service());
    }

    double slowdown() {
      return p99(latencies) / p99(services);
    }

    private static double p99(LongStream.Builder times) {
      long[] sorted = times.build().sorted().toArray();
      return (double) sorted[sorted.length * 99 / 100];
    }
  }
}
