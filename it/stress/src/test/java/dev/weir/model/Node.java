package dev.weir.model;

import static java.util.stream.Collectors.joining;

import dev.weir.Decision;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.http.RefusedException;
import dev.weir.model.Attempt.Handler;
import dev.weir.model.Attempt.Input;
import dev.weir.model.Attempt.State;
import dev.weir.model.FakeExchange.Fault;
import dev.weir.observe.Event;
import dev.weir.rule.Limit;
import dev.weir.servlet.LastFilter;
import dev.weir.servlet.WeirFilter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One copy of the application, driven only as its users and operators can drive it. */
final class Node implements AutoCloseable {
  private final Path file;
  private final Weir weir;
  private final WeirFilter filter;
  private final LastFilter lastFilter = new LastFilter();
  private final ServletContext context;
  private final BlockingQueue<Event> reloads = new LinkedBlockingQueue<>();
  private final Map<String, List<Limit>> overriddenLimits = new HashMap<>();
  private final Map<String, String> overriddenModes = new HashMap<>();
  private List<RuleSpec> written;
  private int edits;

  /** {@code decidesAll} keeps the rules that read an attribute at the first filter. */
  Node(Path file, List<RuleSpec> rules, Weir.Builder builder, boolean decidesAll)
      throws IOException, ServletException {
    this.file = file;
    this.written = rules;
    write(yaml(rules));
    weir = builder.config(file.toString()).build();
    weir.control()
        .addListener(
            event -> {
              if (event.kind().name().startsWith("RELOAD")) {
                reloads.add(event);
              }
            });
    Map<String, Object> attributes = new ConcurrentHashMap<>();
    context =
        Fakes.of(
            ServletContext.class,
            (method, arguments) ->
                switch (method) {
                  case "getContextPath", "getServerInfo" -> "";
                  default -> Fakes.attributes(attributes, method, arguments);
                });
    String[] names = rules.stream().map(RuleSpec::name).toArray(String[]::new);
    filter = decidesAll ? new WeirFilter(weir, names) : new WeirFilter(weir);
    Map<String, Object> config = Map.of("getFilterName", "weir", "getServletContext", context);
    filter.init(Fakes.of(FilterConfig.class, (method, arguments) -> config.get(method)));
  }

  static String yaml(List<RuleSpec> rules) {
    return "rules:\n" + rules.stream().map(RuleSpec::yaml).collect(joining());
  }

  private void write(String yaml) throws IOException {
    Path draft = Files.writeString(Path.of(file + ".new"), yaml + "# " + edits++);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** The rules that should be in force. */
  List<RuleSpec> rules() {
    return written.stream()
        .map(
            rule ->
                new RuleSpec(
                    rule.keys(),
                    overriddenLimits.getOrDefault(rule.name(), rule.limits()),
                    rule.pro(),
                    rule.concurrency(),
                    rule.perClient(),
                    overriddenModes.getOrDefault(rule.name(), rule.mode())))
        .toList();
  }

  Limiter limiter(String rule, String plan) {
    return weir.rule(rule).plan(plan);
  }

  /** Edits the file. A broken edit has these rules too, which must then not apply. */
  void reload(List<RuleSpec> rules, boolean isBroken) throws IOException, InterruptedException {
    write(yaml(rules) + (isBroken ? "  broken: {match: /*, limit: 5/fortnight}\n" : ""));
    Event event = reloads.poll(1, TimeUnit.MINUTES);
    if (event == null || (event.kind() == Event.Kind.RELOAD_FAILED) != isBroken) {
      throw new AssertionError("promise 8: the edit brought " + event);
    }
    written = isBroken ? written : rules;
  }

  void overrideLimit(String rule, List<Limit> limits) {
    weir.control().override("rules." + rule + ".limit", RuleSpec.text(limits), "model");
    overriddenLimits.put(rule, limits);
  }

  void overrideMode(String rule, String mode) {
    weir.control().override("rules." + rule + ".mode", mode, "model");
    overriddenModes.put(rule, mode);
  }

  void undoOverrides(String rule) {
    weir.control().undo("rules." + rule + ".limit", "model");
    weir.control().undo("rules." + rule + ".mode", "model");
    overriddenLimits.remove(rule);
    overriddenModes.remove(rule);
  }

  /** Returns when the attempt is refused, has ended or is left in flight. */
  void serve(Attempt attempt) throws IOException, ServletException {
    switch (attempt.input.kind()) {
      case REQUEST ->
          new FakeExchange(attempt, context)
              .run(
                  (request, response, servlet) ->
                      filter.doFilter(
                          request, response, (req, res) -> lastFilter.doFilter(req, res, servlet)));
      case ACQUIRE -> acquire(attempt, attempt.input);
      case CALL -> call(attempt, attempt.input);
    }
  }

  private void acquire(Attempt attempt, Input input) {
    Decision decision =
        limiter(input.target(), input.plan()).tryAcquire(input.caller(), input.cost());
    attempt.state = decision.allowed() ? State.ENDED : State.REFUSED;
  }

  private void call(Attempt attempt, Input input) {
    var unused =
        limiter(input.target(), input.plan())
            .forKey(input.caller())
            .callAsync(() -> work(attempt, input.handler()), Duration.ofHours(1))
            .whenComplete(
                (value, thrown) ->
                    attempt.state =
                        thrown instanceof RefusedException ? State.REFUSED : State.ENDED);
  }

  private static CompletableFuture<Boolean> work(Attempt attempt, Handler handler) {
    attempt.state = State.IN_FLIGHT;
    return switch (handler) {
      case ANSWERS -> CompletableFuture.completedFuture(true);
      case THROWS -> throw new Fault();
      case THROWS_ERROR -> throw new FakeExchange.FatalFault();
      case GOES_ASYNC -> attempt.finish;
    };
  }

  @Override
  public void close() {
    filter.destroy();
    weir.close();
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}
