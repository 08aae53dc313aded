package dev.weir.benchmarks.redis;

import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Visitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

/** One contestant under one load, in a JVM of its own. Prints the figures of {@link RedisSuite}. */
public final class Load {
  private static final int MOST_SAMPLES = 1 << 22;

  private enum Phase {
    WARM_UP,
    MEASURE,
    STOP
  }

  private final Predicate<String> limiter;
  private final String[] clients;
  private final boolean admits;
  private volatile Phase phase = Phase.WARM_UP;

  private Load(Predicate<String> limiter, String[] clients, boolean admits) {
    this.limiter = limiter;
    this.clients = clients;
    this.admits = admits;
  }

  /** Takes the address, the contestant, threads, clients, the outcome and two times in ms. */
  public static void main(String[] args) throws InterruptedException {
    Jvm.exitOnFailure();
    int threads = Integer.parseInt(args[2]);
    String[] clients = Visitor.addresses(Integer.parseInt(args[3]));
    boolean admits = args[4].equals("admitted");
    Predicate<String> limiter =
        Axis.constant(Contestant.class, args[1])
            .limiter(args[0], admits ? Quota.AMPLE : Quota.SINGLE, threads);
    if (!Arrays.stream(clients).parallel().allMatch(limiter)) {
      throw new IllegalStateException("A first call was refused");
    }
    try (var redis = new Jedis(HostAndPort.from(args[0]))) {
      new Load(limiter, Visitor.shuffled(clients), admits)
          .run(redis, threads, Long.parseLong(args[5]), Long.parseLong(args[6]));
    }
    Runtime.getRuntime().halt(0); // The peers leave threads running.
  }

  private final class Caller extends Visitor implements Runnable {
    private final int[] micros;
    private long calls;

    Caller(int thread, int threads) {
      start(clients, thread, threads);
      micros = new int[MOST_SAMPLES / threads];
    }

    @Override
    public void run() {
      while (phase != Phase.STOP) {
        long began = System.nanoTime();
        count(limiter.test(nextClient()));
        if (phase == Phase.MEASURE) {
          micros[(int) (calls++ % micros.length)] = (int) ((System.nanoTime() - began) / 1000);
        }
      }
      verify(admits);
    }
  }

  private void run(Jedis redis, int count, long warmupMillis, long millis)
      throws InterruptedException {
    List<Caller> callers = IntStream.range(0, count).mapToObj(i -> new Caller(i, count)).toList();
    List<Thread> threads = new ArrayList<>(callers.stream().map(Thread::new).toList());
    threads.forEach(Thread::start);
    Thread.sleep(warmupMillis);
    String before = redis.info("all");
    long began = System.nanoTime();
    phase = Phase.MEASURE;
    Thread.sleep(millis);
    phase = Phase.STOP;
    long nanos = System.nanoTime() - began;
    String after = redis.info("all");
    for (Thread thread : threads) {
      thread.join();
    }
    double calls = (double) callers.stream().mapToLong(caller -> caller.calls).sum();
    int[] micros =
        callers.stream()
            .flatMapToInt(c -> Arrays.stream(c.micros, 0, (int) Math.min(c.calls, c.micros.length)))
            .sorted()
            .toArray();
    String cpu = "used_cpu_(?:sys|user):";
    String commands = "cmdstat_eval(?:sha)?:calls=";
    long bytes = redis.keys("*").stream().mapToLong(key -> bytes(redis, key)).sum();
    System.out.println(
        List.of(
            (double) nanos / calls,
            (double) micros[(int) (micros.length * 0.99)],
            (sum(after, cpu) - sum(before, cpu)) * 1e9 / calls,
            (sum(after, commands) - sum(before, commands)) * 1e6 / calls,
            (double) bytes / clients.length));
  }

  private static long bytes(Jedis redis, String key) {
    Long bytes = key.contains("(probe)") ? null : redis.memoryUsage(key);
    return bytes == null ? 0 : bytes;
  }

  private static double sum(String info, String field) {
    return Pattern.compile(field + "([\\d.]+)")
        .matcher(info)
        .results()
        .mapToDouble(found -> Double.parseDouble(found.group(1)))
        .sum();
  }
}
