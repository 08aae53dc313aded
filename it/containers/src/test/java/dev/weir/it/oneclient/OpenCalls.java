package dev.weir.it.oneclient;

import static dev.weir.testing.Eventually.until;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Http2Stream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Requests whose answers nobody reads. They share one journal, which tells how far they have got.
 */
final class OpenCalls implements AutoCloseable {
  private final App app;
  private final String journal = UUID.randomUUID().toString();
  private final List<Socket> sockets = new ArrayList<>();
  private final List<Http2Stream> streams = new ArrayList<>();
  private final ExecutorService writers = Executors.newCachedThreadPool();

  OpenCalls(App app) {
    this.app = app;
  }

  /** Sends the call and then these bytes, as far as the server takes them. */
  @SuppressWarnings("FutureReturnValueIgnored") // The server may close the connection on them.
  void send(Call call, byte... more) {
    try {
      Socket socket = call.header("Test-Journal", journal).openToKeep();
      sockets.add(socket);
      writers.submit(
          () -> {
            socket.getOutputStream().write(more);
            return null;
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void sendByHttp2(InetSocketAddress port, Call call) {
    try {
      streams.add(new Http2Stream(call.via(port).header("Test-Journal", journal)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns once each request is refused, or waits for its body, a slot or the test. */
  void awaitArrival() {
    awaitAll("held");
  }

  /** How many have reached the application. */
  long handled() {
    return count("handled");
  }

  /** How many have neither been answered nor given up on. */
  long inFlight() {
    return sockets.size() + streams.size() - count("left");
  }

  private void awaitAll(String line) {
    until(
        "every open request is noted as " + line,
        () -> count(line) >= sockets.size() + streams.size());
  }

  private long count(String line) {
    Call ask = app.get("/control/journal?id=" + journal);
    try {
      return ask.sendWithin(Bystander.PATIENCE).body().lines().filter(line::equals).count();
    } catch (UncheckedIOException e) {
      throw new AssertionError("The container answers nobody while these calls are open", e);
    }
  }

  /** Resets the connections and cancels the streams, and waits until the requests have ended. */
  @Override
  public void close() {
    try {
      for (Socket socket : sockets) {
        socket.setSoLinger(true, 0);
        socket.close();
      }
      for (Http2Stream stream : streams) {
        stream.cancel();
      }
      writers.shutdown();
      app.release(journal);
      awaitAll("left");
      for (Http2Stream stream : streams) {
        stream.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
