package dev.weir.redis.testing;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntFunction;

/** Passes loopback connections on to a server, and can lose or stall a reply. */
public final class Relay implements AutoCloseable {
  private final ServerSocket listener;
  private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
  private final AtomicReference<String> doomed = new AtomicReference<>();
  private volatile RedisServer target;
  private volatile boolean stalls;
  private volatile boolean staysOpen;

  public Relay(RedisServer target) throws IOException {
    this.target = target;
    listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    inBackground(this::accept);
  }

  public String address() {
    return RedisServer.HOST + ":" + listener.getLocalPort();
  }

  /** Sends new connections elsewhere, as a changed DNS record does. */
  public void pointAt(RedisServer server) {
    target = server;
  }

  /** Lets the next command with this text run, and drops the connection in place of its reply. */
  public void loseReplyTo(String text) {
    doomed.set(text);
  }

  /** The same, but the connection stays open, and silent. */
  public void holdReplyTo(String text) {
    staysOpen = true;
    loseReplyTo(text);
  }

  public boolean isHolding() {
    return staysOpen && doomed.get() == null;
  }

  /** From now on, passes only the first byte of what the server sends. */
  public void stallReplies() {
    stalls = true;
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(listener.getInetAddress(), target.port());
        sockets.addAll(List.of(client, server));
        var losesReply = new AtomicBoolean();
        inBackground(() -> copy(client, server, command -> note(command, losesReply)));
        inBackground(() -> copy(server, client, reply -> passing(reply, losesReply.get())));
      }
    } catch (IOException e) {
      // Closed.
    }
  }

  private int passing(String reply, boolean isLost) {
    if (isLost) {
      return staysOpen ? 0 : -1;
    }
    return stalls ? 1 : reply.length();
  }

  private int note(String command, AtomicBoolean losesReply) {
    String text = doomed.get();
    if (text != null && command.contains(text) && doomed.compareAndSet(text, null)) {
      losesReply.set(true);
    }
    return command.length();
  }

  /** {@code passing} says how many bytes of each piece go on, or -1 to hang up. */
  private static void copy(Socket from, Socket to, ToIntFunction<String> passing) {
    try (from;
        to) {
      byte[] bytes = new byte[65_536];
      for (int size; (size = from.getInputStream().read(bytes)) > 0; ) {
        int passed = passing.applyAsInt(new String(bytes, 0, size, StandardCharsets.ISO_8859_1));
        if (passed < 0) {
          return;
        }
        to.getOutputStream().write(bytes, 0, passed);
      }
    } catch (IOException e) {
      // One end has hung up, and now both have.
    }
  }

  private static void inBackground(Runnable work) {
    var thread = new Thread(work, "relay");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    try {
      listener.close();
      for (Closeable socket : sockets) {
        socket.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
