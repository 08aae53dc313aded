package dev.weir.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Deploys WARs for one test or one class, and undeploys them after it. */
public final class Deployer implements AutoCloseable {
  /** The value of the container's environment variable TEST_SECRET. */
  public static final String SECRET = "s3cr3t-0f-the-operator";

  private final Server server;
  private final Supplier<War> base;
  private final UnaryOperator<War> frontEnd;
  private final List<App> apps = new ArrayList<>();

  Deployer(Server server, Supplier<War> base, UnaryOperator<War> frontEnd) {
    this.server = server;
    this.base = base;
    this.frontEnd = frontEnd;
  }

  public Server server() {
    return server;
  }

  /** An application with CORS, authentication and then the platform's front end, but no rules. */
  public War war() {
    return frontEnd.apply(bareWar().filter("CorsFilter").filter("IdentityFilter"));
  }

  /** An application to which the test adds its own filters and servlets. */
  public War bareWar() {
    return base.get();
  }

  /** Deploys {@link #war()} with this weir.yaml. */
  public App deploy(String yaml) {
    return deploy(war().yaml(yaml));
  }

  /** Deploys a WAR that must start. */
  public App deploy(War war) {
    App app = attempt(war);
    assertThat(app.started()).as(() -> "the application starts\n" + app.log()).isTrue();
    return app;
  }

  /** Deploys a WAR that must neither start nor serve, and returns what was logged. */
  public String failureOf(War war) {
    App app = attempt(war);
    assertThat(app.started()).as("the application starts").isFalse();
    if (server.isListening()) {
      assertThat(app.get("/").send().status()).isIn(404, 503);
    }
    app.undeploy();
    return app.log();
  }

  private App attempt(War war) {
    App app = server.deploy(war);
    apps.add(app);
    return app;
  }

  @Override
  public void close() {
    apps.forEach(App::undeploy);
  }
}
