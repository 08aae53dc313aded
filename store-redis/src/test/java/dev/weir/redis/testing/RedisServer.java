package dev.weir.redis.testing;

import static dev.weir.testing.Eventually.until;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** A real redis-server on a free loopback port. */
public final class RedisServer implements AutoCloseable {
  public static final String HOST = "127.0.0.1";

  private final int port = freePort();
  private final Access access;
  private final Path folder;
  private final List<String> command = new ArrayList<>();
  private final Thread reaper = new Thread(this::kill);
  private volatile Process process;

  private RedisServer(Access access, List<String> settings, String... arguments) {
    this.access = access;
    try {
      folder = Files.createTempDirectory("weir-redis");
      List<String> lines = new ArrayList<>(List.of("bind " + HOST, "dir \"" + folder + '"'));
      lines.addAll(access.settings(port));
      lines.addAll(settings);
      command.add(RedisProgram.path().toString());
      command.add(Files.write(folder.resolve("redis.conf"), lines).toString());
      command.addAll(List.of(arguments));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(reaper);
    restart();
  }

  /** Starts a server with these lines of redis.conf. */
  public static RedisServer start(String... settings) {
    return start(Access.OPEN, settings);
  }

  public static RedisServer start(Access access, String... settings) {
    List<String> lines = new ArrayList<>(List.of("save \"\"", "repl-diskless-sync-delay 0"));
    lines.addAll(List.of(settings));
    return new RedisServer(access, lines);
  }

  static RedisServer startSentinel(Access access, List<String> settings) {
    return new RedisServer(access, settings, "--sentinel");
  }

  /**
   * Below the ports that outgoing connections get, so that it stays free while a server is down.
   */
  static int freePort() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 32_000);
      try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException e) {
        // Taken; try another.
      }
    }
  }

  public int port() {
    return port;
  }

  /** As {@code host:port}. */
  public String address() {
    return HOST + ":" + port;
  }

  public String url() {
    return "redis://" + address();
  }

  /** A new connection, for the caller to close. */
  public Jedis connect() {
    return new Jedis(HOST, port, access.admin());
  }

  public <T> T ask(Function<Jedis, T> question) {
    try (Jedis jedis = connect()) {
      return question.apply(jedis);
    }
  }

  public void run(Consumer<Jedis> commands) {
    try (Jedis jedis = connect()) {
      commands.accept(jedis);
    }
  }

  /** How often the server has run this command, a script's calls included. */
  public long calls(String name) {
    Matcher calls =
        Pattern.compile("cmdstat_" + name + ":calls=(\\d+)")
            .matcher(ask(jedis -> jedis.info("commandstats")));
    return calls.find() ? Long.parseLong(calls.group(1)) : 0;
  }

  /** The connections that others have open. */
  public long clients() {
    return ask(Jedis::clientList).lines().count() - 1;
  }

  /** Starts a replica of this server, and waits until it is in sync. */
  public RedisServer startReplica() {
    RedisServer replica = start("replicaof " + HOST + " " + port);
    replica.awaitSync();
    return replica;
  }

  /** Waits until this replica has its primary's data. */
  public void awaitSync() {
    until(
        "the replica is in sync",
        () -> ask(jedis -> jedis.info("replication")).contains("master_link_status:up"));
  }

  /** Starts the server again on its port, after {@link #kill}. */
  public void restart() {
    Path log = folder.resolve("log");
    try {
      process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(Redirect.appendTo(log.toFile()))
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    until(
        "redis-server listens",
        () -> {
          if (!process.isAlive()) {
            throw new AssertionError("redis-server ended:\n" + Files.readString(log));
          }
          new Socket(InetAddress.getLoopbackAddress(), port).close();
          return true;
        });
  }

  /** Ends the process with no warning to anyone. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Stops the process: it still accepts connections, and answers nothing. */
  public void freeze() {
    signal("-STOP");
  }

  public void thaw() {
    signal("-CONT");
  }

  private void signal(String name) {
    try {
      int status =
          new ProcessBuilder("sh", "-c", "kill " + name + " " + process.pid())
              .start()
              .onExit()
              .join()
              .exitValue();
      if (status != 0) {
        throw new IllegalStateException("kill " + name + " ended with " + status);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    kill();
    Runtime.getRuntime().removeShutdownHook(reaper);
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
