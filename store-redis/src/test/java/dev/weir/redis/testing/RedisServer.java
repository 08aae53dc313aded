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
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** A real redis-server on a free loopback port. */
public final class RedisServer implements AutoCloseable {
  public static final String HOST = "127.0.0.1";

  private final int port = freePort();
  private final Path folder;
  private final List<String> command = new ArrayList<>();
  private final Thread reaper = new Thread(this::kill);
  private volatile Process process;

  private RedisServer(String mode, String... settings) throws IOException {
    folder = Files.createTempDirectory("weir-redis");
    List<String> lines =
        new ArrayList<>(List.of("bind " + HOST, "port " + port, "dir \"" + folder + '"'));
    lines.addAll(mode.isEmpty() ? List.of("save \"\"") : List.of());
    lines.addAll(List.of(settings));
    command.add(RedisProgram.path().toString());
    command.add(Files.write(folder.resolve("redis.conf"), lines).toString());
    command.addAll(mode.isEmpty() ? List.of() : List.of(mode));
    Runtime.getRuntime().addShutdownHook(reaper);
    restart();
  }

  /** Starts a server with these lines of redis.conf. */
  public static RedisServer start(String... settings) {
    return start("", settings);
  }

  /** Starts a sentinel with these lines of sentinel.conf. */
  public static RedisServer startSentinel(String... settings) {
    return start("--sentinel", settings);
  }

  private static RedisServer start(String mode, String[] settings) {
    try {
      return new RedisServer(mode, settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Below the ports that outgoing connections get, so that it stays free while a server is down.
   */
  public static int freePort() {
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
    return new Jedis(HOST, port, 30_000);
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
