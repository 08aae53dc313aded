package dev.weir.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A container in a JVM of its own, on a free loopback port. */
public final class Server implements AutoCloseable {
  private final Container container;
  private final Path directory;
  private final Path log;
  private final Process process;
  private final PrintStream commands;
  private final BufferedReader answers;
  private final InetSocketAddress address;
  private final List<App> controlled = new ArrayList<>();
  private int deployments;

  /** Starts the container, with its files in {@code directory}. Its log is left in {@code log}. */
  public Server(Container container, Path directory, Path log, String... jvmOptions)
      throws IOException {
    this.container = container;
    this.directory = directory;
    this.log = log;
    var java =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            // Every deployment loads its classes afresh, so start-up speed is all that counts.
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Xms256m",
            "-XX:MetaspaceSize=128m",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            // As catalina.sh does, for Tomcat's own leak detection.
            "--add-opens=java.base/java.io=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED",
            // The JDK's soft caches would look like leaks.
            "-XX:SoftRefLRUPolicyMSPerMB=0",
            // A full collection leaves no garbage in place, so what is left can be measured.
            "-XX:MarkSweepAlwaysCompactCount=1",
            "-Duser.language=en",
            "-Dvirtual.threads=" + (container == Container.TOMCAT_11_VIRTUAL),
            "-Djava.io.tmpdir=" + directory,
            "-cp",
            container.classPath(),
            container.mainClass);
    java.command().addAll(java.command().indexOf("-cp"), List.of(jvmOptions));
    java.environment().put("TEST_SECRET", Deployer.SECRET);
    process = java.redirectError(log.toFile()).start();
    commands = new PrintStream(process.getOutputStream(), true, UTF_8);
    answers = process.inputReader(UTF_8);
    address = listen("127.0.0.1");
  }

  /** Opens one more port, on this loopback address. */
  public InetSocketAddress listen(String loopback) {
    return open("listen", loopback);
  }

  /** Opens a port for HTTP/2 without TLS. */
  public InetSocketAddress listenForHttp2() {
    return open("listen-for-http2", "127.0.0.1");
  }

  /** Opens a port that soon gives up on a silent client. */
  public InetSocketAddress listenImpatiently() {
    return open("listen-impatiently", "127.0.0.1");
  }

  private InetSocketAddress open(String command, String loopback) {
    return new InetSocketAddress(loopback, Integer.parseInt(ask(command, loopback)));
  }

  /** False where each application brings a server of its own. */
  boolean isListening() {
    return address.getPort() != 0;
  }

  /** Tries to deploy a WAR, under a context path of its own unless it names one. */
  public boolean isTomcat() {
    return container.name().startsWith("TOMCAT");
  }

  public App deploy(War war) {
    String name = "app" + ++deployments;
    Path file = directory.resolve(name + ".war");
    war.writeTo(file);
    String contextPath = war.contextPath().orElse("/" + name);
    int logStart = log().length();
    boolean started = Boolean.parseBoolean(ask("deploy", contextPath, file.toString()));
    int ownPort = Integer.parseInt(ask("own-port", contextPath));
    var where = ownPort == 0 ? address : new InetSocketAddress(address.getAddress(), ownPort);
    var app =
        new App(this, where, contextPath, ownPort == 0 ? contextPath : "", file, started, logStart);
    if (isListening() || war.hasControlResource()) {
      controlled.add(app);
    }
    return app;
  }

  /** Fails unless every slot comes back, and every waiter leaves, in each running application. */
  void awaitIdle() {
    controlled.stream().filter(App::isRunning).forEach(app -> app.awaitLoad(""));
  }

  /** The names of the live threads that neither the JVM nor the container started for itself. */
  public List<String> foreignThreads() {
    return Arrays.stream(ask("threads").split("\t")).filter(name -> !name.isEmpty()).toList();
  }

  /** The bytes that outlast a full collection. */
  public long liveHeap() {
    return Long.parseLong(ask("heap"));
  }

  String log() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String ask(String... command) {
    commands.println(String.join("\t", command));
    String answer =
        CompletableFuture.supplyAsync(() -> answers.lines().findFirst().orElse(null))
            .completeOnTimeout(null, 120, SECONDS)
            .join();
    if (answer == null) {
      process.destroyForcibly();
      throw new IllegalStateException("No answer to " + List.of(command) + "; see " + log);
    }
    return answer;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
