package dev.weir.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A deployed WAR. Paths are relative to its context. */
public final class App {
  private final Server server;
  private final InetSocketAddress address;
  private final String name;
  private final String contextPath;
  private final Path war;
  private final boolean started;
  private final int logStart;
  private boolean deployed = true;
  private Duration patience = Duration.ofSeconds(20);

  App(
      Server server,
      InetSocketAddress address,
      String name,
      String contextPath,
      Path war,
      boolean started,
      int logStart) {
    this.server = server;
    this.address = address;
    this.name = name;
    this.contextPath = contextPath;
    this.war = war;
    this.started = started;
    this.logStart = logStart;
  }

  public boolean started() {
    return started;
  }

  public String contextPath() {
    return contextPath;
  }

  public URI webSocket(String path) {
    return URI.create(
        "ws://" + address.getHostString() + ":" + address.getPort() + contextPath + path);
  }

  public Call get(String path) {
    return call("GET", path);
  }

  public Call post(String path) {
    return call("POST", path);
  }

  public Call call(String method, String path) {
    return raw(method, contextPath + path);
  }

  /** A call whose target is not put under the context path. */
  public Call raw(String method, String target) {
    return Call.of(address, method, target);
  }

  /** Sets the clock of a WAR built with {@link War#fakeClock()}. */
  public void setClock(Instant now) {
    control("set-clock?" + now);
  }

  /** Skips the test on a container of Servlet 6.0. */
  public void assumeServlet61() {
    assumeFalse(control("minor-version").body().equals("0"), "needs Servlet 6.1");
  }

  /** Opens a session, and returns the cookie that names it. */
  public String newSession() {
    return control("new-session").header("Set-Cookie").split(";", 2)[0];
  }

  /** What the application's own code is told by {@code weir.rule(rule).tryAcquire(key)}. */
  public String acquire(String rule, String key) {
    return control("acquire?rule=" + rule + "&key=" + key).body();
  }

  /** The lines of the journal of the request that was sent with this Test-Journal header. */
  public List<String> journal(String id) {
    return control("journal?id=" + id).body().lines().toList();
  }

  /** Lets the request with this journal go on. */
  public void release(String id) {
    control("release?id=" + id);
  }

  /** Has the application's own code start a {@code callAsync} that does not end. */
  public void startCall(String rule) {
    control("call?rule=" + rule);
  }

  /** The busy rules, as "export 1+2" for one in flight and two waiting. */
  public String load() {
    return control("load").body();
  }

  /** Waits for this {@link #load}. After one wait in vain, later ones give up sooner. */
  public void awaitLoad(String expected) {
    Instant deadline = Instant.now().plus(patience);
    for (String load = load(); !load.equals(expected); load = load()) {
      if (Instant.now().isAfter(deadline)) {
        patience = Duration.ofSeconds(1);
        assertThat(load).as("in flight + waiting").isEqualTo(expected);
      }
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
    }
  }

  boolean isRunning() {
    return started && deployed;
  }

  /** All that the container has logged since this deployment began. */
  public String log() {
    return server.log().substring(logStart);
  }

  public void undeploy() {
    if (deployed) {
      deployed = false;
      server.ask("undeploy", name);
    }
  }

  /** Whether anything in the container's JVM still holds this application's class loader. */
  public boolean isLoaded() {
    return Boolean.parseBoolean(server.ask("is-loaded", war.toString()));
  }

  private Response control(String command) {
    Response response = get("/control/" + command).send();
    assertThat(response.status()).as("%s", response).isEqualTo(200);
    return response;
  }
}
