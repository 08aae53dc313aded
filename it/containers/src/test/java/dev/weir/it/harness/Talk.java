package dev.weir.it.harness;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;

/** A WebSocket client, the JDK's. All that it hears is text: "3 bytes", or "closed 1008". */
public final class Talk implements AutoCloseable {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();

  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
  private WebSocket socket;
  private int status = 101;

  public Talk(App app, String path, String user) {
    this(app, path, user, builder -> builder);
  }

  public Talk(App app, String path, String user, UnaryOperator<WebSocket.Builder> more) {
    try {
      socket =
          more.apply(CLIENT.newWebSocketBuilder().header("Test-User", user))
              .buildAsync(app.webSocket(path), new Ear())
              .orTimeout(20, SECONDS)
              .join();
    } catch (CompletionException e) {
      status =
          e.getCause() instanceof WebSocketHandshakeException refused
              ? refused.getResponse().statusCode()
              : 0;
    }
  }

  /** The rules that the manual shows. */
  public static String documentedRules() {
    try {
      String page = Files.readString(Path.of("..", "..", "docs", "websocket.md"));
      int start = page.indexOf("```yaml\n") + "```yaml\n".length();
      return page.substring(start, page.indexOf("```", start));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The handshake's status; 0 if it broke off. */
  public int status() {
    return status;
  }

  public WebSocket socket() {
    assertThat(status).as("the handshake's status").isEqualTo(101);
    return socket;
  }

  /** Sends one message, in these parts. */
  public Talk say(String... parts) {
    for (int i = 0; i < parts.length; i++) {
      socket().sendText(parts[i], i == parts.length - 1).join();
    }
    return this;
  }

  /** Sends one binary message, in parts of these sizes. */
  public Talk sayBytes(int... sizes) {
    for (int i = 0; i < sizes.length; i++) {
      socket().sendBinary(ByteBuffer.allocate(sizes[i]), i == sizes.length - 1).join();
    }
    return this;
  }

  /** Hears "pong" once the server has read all that was sent. */
  public Talk ping() {
    socket().sendPing(ByteBuffer.allocate(0)).join();
    return this;
  }

  public String hear() {
    try {
      String next = heard.poll(20, SECONDS);
      assertThat(next).as("the next message, after status " + status).isNotNull();
      return next;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /** Drops the connection without a word. */
  @Override
  public void close() {
    if (socket != null) {
      socket.abort();
    }
  }

  private final class Ear implements WebSocket.Listener {
    private final StringBuilder text = new StringBuilder();
    private int size;

    @Override
    public void onOpen(WebSocket socket) {
      socket.request(Long.MAX_VALUE);
    }

    @Override
    public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean isLast) {
      text.append(part);
      if (isLast) {
        heard.add(text.toString());
        text.setLength(0);
      }
      return null;
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer part, boolean isLast) {
      size += part.remaining();
      if (isLast) {
        heard.add(size + " bytes");
        size = 0;
      }
      return null;
    }

    @Override
    public CompletionStage<?> onPong(WebSocket socket, ByteBuffer message) {
      heard.add("pong");
      return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
      heard.add("closed " + code);
      return null;
    }

    @Override
    public void onError(WebSocket socket, Throwable error) {
      heard.add("closed by " + error);
    }
  }
}
