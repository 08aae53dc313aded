package dev.weir.it.soak;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Response;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** At most 160 requests a second, over all routes and nodes, from regulars and from passers-by. */
final class Traffic implements AutoCloseable {
  private static final int CALLERS = 8;
  private static final int PAUSE_MILLIS = 50;
  private static final List<String> ENDINGS =
      List.of("slow", "slow", "slow", "async", "async", "timeout", "fail", "abandon");

  /** How often each rule answered in each way. */
  final Map<String, Map<String, Integer>> answers = new ConcurrentSkipListMap<>();

  /** The answers that no caller should get. */
  final Queue<String> faults = new ConcurrentLinkedQueue<>();

  private final List<Node> nodes;
  private final List<Route> routes;
  private final Audit audit;
  private final ScheduledExecutorService callers = Executors.newScheduledThreadPool(CALLERS);
  private final ReentrantReadWriteLock running = new ReentrantReadWriteLock(true);
  private final Map<String, String> tickets = new ConcurrentHashMap<>();
  private final AtomicInteger strangers = new AtomicInteger(1000);

  @SuppressWarnings("FutureReturnValueIgnored") // A caller throws nothing.
  Traffic(List<Node> nodes, List<Route> routes, Audit audit) {
    this.nodes = nodes;
    this.routes = routes;
    this.audit = audit;
    for (int i = 0; i < CALLERS; i++) {
      var random = new Random(i);
      callers.scheduleWithFixedDelay(() -> call(random), i, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  /** Runs this once all requests have been answered, and sends none meanwhile. */
  void whilePaused(Runnable action) {
    running.writeLock().lock();
    try {
      action.run();
    } finally {
      running.writeLock().unlock();
    }
  }

  private void call(Random random) {
    Node node = nodes.get(random.nextInt(nodes.size()));
    Route route = routes.get(random.nextInt(routes.size()));
    App app = node.app();
    running.readLock().lock();
    try {
      if (app != null) {
        send(node, app, route, random);
      }
    } catch (IOException | RuntimeException | AssertionError e) {
      if (node.app() == app) {
        fault(node, route, e);
      }
    } finally {
      running.readLock().unlock();
    }
  }

  private void send(Node node, App app, Route route, Random random) throws IOException {
    boolean isRegular = random.nextInt(5) > 0;
    int client = isRegular ? random.nextInt(4) / 3 : strangers.incrementAndGet();
    String ending = route.rule().equals("work") ? ENDINGS.get(random.nextInt(ENDINGS.size())) : "";
    String ticket = tickets.get(route.rule() + client);
    Call call = request(app, route, client).header("Test-Ending", ending);
    if (ending.equals("abandon")) {
      call.open(null).close();
      return;
    }

    long sent = System.currentTimeMillis();
    Response response = (ticket == null ? call : call.header("Weir-Ticket", ticket)).send();
    long answered = System.currentTimeMillis();

    String how = describe(response);
    answers
        .computeIfAbsent(route.rule(), rule -> new ConcurrentSkipListMap<>())
        .merge(how, 1, Integer::sum);
    if (isRegular) {
      tickets.compute(route.rule() + client, (key, old) -> response.header("Weir-Ticket"));
    }
    if (how.endsWith("passed")) {
      String key = route.rule() + (route.by().equals("global") ? "" : " for client " + client);
      audit.passed(key, route.limits(), sent, answered);
    }
    boolean isAskedFor = ending.equals("fail") && how.equals("500 passed");
    boolean isGone = node.app() != app && (response.status() == 404 || response.status() == 503);
    if (!isAskedFor && !isGone && (response.status() == 500 || how.endsWith("unexplained"))) {
      fault(node, route, response);
    }
  }

  private static Call request(App app, Route route, int client) {
    Call call =
        app.call(route.method(), route.path())
            .peer("10." + (client >> 16) + "." + (client >> 8 & 255) + "." + (client & 255))
            .header("Test-Status", Integer.toString(route.status()));
    // Only where it is needed, as a shared cache keeps nothing that was made for a user.
    call = route.by().equals("user") ? call.user("user" + client) : call;
    return route.method().equals("POST")
        ? call.body("application/x-www-form-urlencoded", "username=user" + client)
        : call;
  }

  private static String describe(Response response) {
    String step = response.header("Weir-Fallback");
    String source =
        step != null
            ? step
            : response.header("Test-Handled") != null
                ? "passed"
                : response.header("Retry-After") != null ? "refused" : "unexplained";
    return response.status() + " " + source;
  }

  private void fault(Node node, Route route, Object what) {
    faults.add(
        "%tT %s %s: %s".formatted(System.currentTimeMillis(), node.container, route.rule(), what));
  }

  @Override
  public void close() {
    whilePaused(callers::shutdown);
  }
}
