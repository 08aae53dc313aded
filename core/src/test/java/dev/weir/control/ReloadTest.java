package dev.weir.control;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.observe.Event;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.Outcome;
import dev.weir.testing.Logs;
import dev.weir.testing.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadTest {
  @TempDir Path folder;
  private final BlockingQueue<Event> reloads = new LinkedBlockingQueue<>();
  private Path file;
  private Site site;

  /** The file is a link into a linked folder, as Kubernetes mounts it. */
  private void start(String yaml) throws IOException {
    Files.createSymbolicLink(folder.resolve("..data"), version("one", yaml));
    file = Files.createSymbolicLink(folder.resolve("weir.yaml"), Path.of("..data/weir.yaml"));
    site = new Site(Weir.builder().config(file.toString()));
    site.weir
        .control()
        .addListener(
            event -> {
              if (event.kind().name().startsWith("RELOAD")) {
                reloads.add(event);
              }
            });
  }

  private Path version(String name, String yaml) throws IOException {
    Path version = Files.createDirectory(folder.resolve(name));
    Files.writeString(version.resolve("weir.yaml"), yaml);
    return version;
  }

  private Event edit(String yaml) throws Exception {
    Files.writeString(file, yaml);
    return next();
  }

  private Event next() throws InterruptedException {
    return reloads.poll(30, TimeUnit.SECONDS);
  }

  @AfterEach
  void stop() {
    if (site != null) {
      site.weir.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"in place", "renamed", "relinked"})
  void anEditAppliesAndKeepsTheUsage(String way) throws Exception {
    start("limit: 3/h");
    Limiter kept = site.weir.rule("default");
    kept.tryAcquire("192.0.2.1", 3);
    var modified = Files.getLastModifiedTime(file);
    Path two = version("two", "limit: 5/h");
    switch (way) {
      case "renamed" -> Files.move(two.resolve("weir.yaml"), file, ATOMIC_MOVE);
      case "relinked" ->
          Files.move(
              Files.createSymbolicLink(folder.resolve("new"), two),
              folder.resolve("..data"),
              ATOMIC_MOVE);
      default -> Files.setLastModifiedTime(Files.writeString(file, "limit: 5/h"), modified);
    }
    assertThat(next().kind()).isEqualTo(Event.Kind.RELOADED);
    assertThat(site.send(get("/")).headers()).containsEntry("X-RateLimit-Remaining", "1");
    assertThat(kept.tryAcquire("192.0.2.1").limit()).isEqualTo(5);
  }

  @Test
  void slotsInFlightAndAnOpenBreakerCarryOver() throws Exception {
    String rules =
        "rules:\n  a: {match: /a, concurrency: %s}\n  b: {match: /b, breaker: {minimum-calls: %s}}";
    start(rules.formatted(2, 1));
    List<Site.Answer> held = List.of(site.send(get("/a")), site.send(get("/a")));
    site.send(get("/b")).exchange().finish(Outcome.of(500));
    edit(rules.formatted(3, 9));
    Site.Answer third = site.send(get("/a"));
    assertThat(List.of(third.status(), site.status(get("/a")), site.status(get("/b"))))
        .containsExactly(200, 503, 503);
    held.forEach(Site.Answer::end);
    assertThat(site.weir.rule("a").inFlight()).isEqualTo(1);
  }

  @Test
  void aBrokenEmptyOrMissingFileLeavesTheLastGoodRules() throws Exception {
    start("limit: 1/h");
    Control control = site.weir.control();
    try (var logs = new Logs()) {
      assertThat(edit("limit: 9/hr brust 5").detail()).contains("line 1", "Did you mean");
      assertThat(edit("# nothing\n").detail()).contains("empty");
      Files.delete(file);
      assertThat(next().detail()).contains("no such file");
      assertThat(logs.lines()).hasSize(3).allMatch(line -> line.contains("last good rules"));
    }
    assertThat(control.reloadProblem()).isPresent();
    assertThat(control.failedReloads()).isEqualTo(3);
    site.weir.handler(FrontEnd.named("late"));
    assertThat(site.send(get("/")).headers()).containsEntry("X-RateLimit-Limit", "1");
    assertThat(edit("limit: 1/h").kind()).isEqualTo(Event.Kind.RELOADED);
    assertThat(control.reloadProblem()).isEmpty();
  }

  @Test
  void anOpenSocketFollowsItsRuleUntilThatIsTakenAway() throws Exception {
    start("rules.chat: {match: /*, messages: 1/h}");
    var socket = site.send(get("/")).exchange().upgrade();
    socket.message();
    assertThat(socket.message()).isNotNull();
    edit("limit: 1/h");
    assertThat(socket.message()).isNull();
  }

  @Test
  void aRuleThatAHandlerNamesCannotBeTakenAway() throws Exception {
    start("rules.a: {match: none, limit: 1/h}");
    site.weir.annotatedRules().refer(List.of("a"), "@UseRule on Orders.place");
    assertThat(edit("limit: 1/h").detail()).contains("Orders.place", "no rule \"a\"");
  }

  @Test
  void aSettingThatNeedsARestartSaysSoAndTheRestApplies() throws Exception {
    start("limit: 1/h\nsecret: hunter1");
    assertThat(edit("limit: 2/h\nsecret: hunter2\nmax-keys: 9").detail())
        .isEqualTo("A change of secret, max-keys needs a restart.");
    assertThat(site.send(get("/")).headers()).containsEntry("X-RateLimit-Limit", "2");
  }

  @Test
  void anOverrideOutlastsAReloadOrIsSetAside() throws Exception {
    start("limit: 1/h\nbreaker: on");
    Control control = site.weir.control();
    control.override("rules.default.breaker", "closed", "ann");
    control.override("rules.default.limit", "7/h", "ann");
    edit("limit: 2/h");
    assertThat(site.send(get("/")).headers()).containsEntry("X-RateLimit-Limit", "7");
    assertThat(control.overrides().stream().map(change -> control.problem(change).isPresent()))
        .containsExactly(true, false);
  }

  @Test
  void closingEndsTheWatch() throws Exception {
    var before = Thread.getAllStackTraces().keySet();
    start("limit: 1/h");
    assertThat(site.weir.control().isReloading()).isTrue();
    site.weir.close();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals("weir-control") && !before.contains(thread));
  }

  @Test
  void aUsersTestChecksAFileBeforeItIsDeployed() throws IOException {
    Path rules = Files.createDirectory(folder.resolve("WEB-INF")).resolve("weir.yaml");
    Files.writeString(rules, "limit: 1/h\nfallback: file:/WEB-INF/busy.html");
    assertThatThrownBy(() -> Weir.builder().check(folder))
        .hasMessageContainingAll("line 2", "no such file");
    Files.writeString(rules.resolveSibling("busy.html"), "busy");
    Weir.builder().check(folder);
    Files.writeString(rules, "rules.a.limit: 1/h");
    assertThatThrownBy(() -> Weir.builder().check(folder)).hasMessageContaining("needs a match");
    Files.delete(rules);
    assertThatThrownBy(() -> Weir.builder().check(folder)).hasMessageContaining("no rules");
  }
}
