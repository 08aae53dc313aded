package dev.weir.it.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Runs a container, and answers each line of standard input with a line of standard output. The JVM
 * ends with its input, so it cannot outlive the tests.
 */
abstract class Launcher {
  /** An application that the container has tried to start. */
  record Deployment(boolean started, @Nullable ClassLoader loader, AutoCloseable undeploy) {}

  private final Map<String, Deployment> deployments = new HashMap<>();
  private final Map<String, WeakReference<ClassLoader>> loaders = new HashMap<>();
  private final Set<Thread> jvmThreads = Thread.getAllStackTraces().keySet();

  /** Starts the container, with no port and no application. */
  abstract void start() throws Exception;

  /** Opens a free port on this address, and returns it. */
  abstract int listen(String address) throws Exception;

  /** The same, for HTTP/2 without TLS. */
  int listenForHttp2(String address) throws Exception {
    throw new UnsupportedOperationException();
  }

  abstract Deployment deploy(String contextPath, String war) throws Exception;

  /** As {@link #listen}, with a timeout of this many milliseconds for a silent client. */
  int listenImpatiently(String address, int millis) throws Exception {
    throw new UnsupportedOperationException();
  }

  /** The port of an application that is served on one of its own, or else 0. */
  int ownPort(String contextPath) {
    return 0;
  }

  /** Whether the container started this thread for its own use. */
  abstract boolean owns(Thread thread);

  final void serve() throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    try (var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      start();
      for (String line = commands.readLine(); line != null; line = commands.readLine()) {
        answers.println(obey(line.split("\t", -1)));
      }
    } catch (Exception | LinkageError e) {
      System.getLogger("launcher").log(System.Logger.Level.ERROR, "The launcher failed", e);
      System.exit(1);
    }
    System.exit(0);
  }

  private Object obey(String[] command) throws Exception {
    return switch (command[0]) {
      case "listen" -> listen(command[1]);
      case "listen-for-http2" -> listenForHttp2(command[1]);
      case "deploy" -> deployAndWatch(command[1], command[2]);
      case "own-port" -> ownPort(command[1]);
      case "listen-impatiently" -> listenImpatiently(command[1], 1000);
      case "undeploy" -> undeploy(command[1]);
      case "is-loaded" -> isLoaded(command[1]);
      case "heap" -> liveHeap();
      case "threads" -> foreignThreads();
      default -> throw new IllegalArgumentException(command[0]);
    };
  }

  private boolean deployAndWatch(String contextPath, String war) throws Exception {
    Deployment deployment = deploy(contextPath, war);
    deployments.put(contextPath, deployment);
    loaders.put(war, new WeakReference<>(deployment.loader()));
    return deployment.started();
  }

  private boolean undeploy(String contextPath) throws Exception {
    requireNonNull(deployments.remove(contextPath)).undeploy().close();
    return true;
  }

  /** Whether a WAR's class loader survives collection. One round may only free what holds it. */
  private boolean isLoaded(String war) {
    WeakReference<ClassLoader> loader = requireNonNull(loaders.get(war));
    for (int round = 0; round < 5 && loader.get() != null; round++) {
      System.gc();
    }
    return loader.get() != null;
  }

  private static long liveHeap() {
    var memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }

  private String foreignThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !jvmThreads.contains(thread) && !owns(thread))
        .map(Thread::getName)
        .collect(joining("\t"));
  }

  /** Only where a test asks for it, since the search for endpoints slows a deployment down. */
  static boolean hasWebSocket(String contextPath) {
    return contextPath.startsWith("/ws");
  }
}
