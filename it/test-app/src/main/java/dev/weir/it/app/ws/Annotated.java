package dev.weir.it.app.ws;

import dev.weir.http.Refusal;
import dev.weir.websocket.WeirConfigurator;
import jakarta.annotation.PostConstruct;
import jakarta.websocket.DecodeException;
import jakarta.websocket.Decoder;
import jakarta.websocket.EncodeException;
import jakarta.websocket.Encoder;
import jakarta.websocket.EndpointConfig;
import jakarta.websocket.HandshakeResponse;
import jakarta.websocket.OnError;
import jakarta.websocket.OnMessage;
import jakarta.websocket.OnOpen;
import jakarta.websocket.Session;
import jakarta.websocket.server.HandshakeRequest;
import jakarta.websocket.server.PathParam;
import jakarta.websocket.server.ServerEndpoint;
import jakarta.websocket.server.ServerEndpointConfig;
import jakarta.websocket.server.ServerEndpointConfig.Configurator;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** Annotated endpoints, which the container finds by itself. */
public final class Annotated {
  private Annotated() {}

  /** Echoes, but for a few commands. */
  @ServerEndpoint(value = "/chat/{room}", configurator = WeirConfigurator.class)
  public static class Chat {
    @OnOpen
    public void open(@PathParam("room") String room) throws IOException {
      if (room.equals("broken")) {
        throw new IOException("no such room");
      }
    }

    @OnMessage(maxMessageSize = 100)
    public @Nullable String text(@PathParam("room") String room, String text, Session session)
        throws IOException, EncodeException {
      switch (text) {
        case "close" -> session.close();
        case "throw" -> throw new IllegalStateException("asked to");
        case "unencodable" -> throw new EncodeException(text, "asked to");
        case "idle" -> session.setMaxIdleTimeout(1);
        case "begin parts" -> session.getBasicRemote().sendText("first ", false);
        case "begin writer" -> {
          Writer writer = session.getBasicRemote().getSendWriter();
          writer.write("first ");
          session.getUserProperties().put("writer", writer);
        }
        case "end others" -> {
          for (Session other : session.getOpenSessions()) {
            if (other.getUserProperties().get("writer") instanceof Writer others) {
              others.write("last");
              others.close();
            } else if (!other.equals(session)
                && room.equals(other.getPathParameters().get("room"))) {
              other.getBasicRemote().sendText("last", true);
            }
          }
        }
        default -> {
          return room + ": " + text;
        }
      }
      return null;
    }

    @OnMessage
    public byte[] bytes(byte[] bytes) {
      return bytes;
    }

    @OnError
    public void error(Session session, Throwable thrown) throws IOException {
      if ("no such room".equals(thrown.getMessage())) {
        session.getBasicRemote().sendText(thrown.toString());
      } else if ("clumsy".equals(session.getQueryString())) {
        throw new IllegalStateException("cannot cope");
      }
    }
  }

  @ServerEndpoint(value = "/one/parts", configurator = WeirConfigurator.class)
  public static class Parts {
    private final StringBuilder text = new StringBuilder();
    private int size;

    @OnMessage
    public @Nullable String text(String part, boolean isLast) {
      String all = text.append(part).toString();
      text.setLength(isLast ? 0 : all.length());
      return isLast ? all : null;
    }

    @OnMessage
    public @Nullable String bytes(boolean isLast, ByteBuffer part) {
      int all = size + part.remaining();
      size = isLast ? 0 : all;
      return isLast ? all + " bytes" : null;
    }
  }

  @ServerEndpoint(value = "/one/streams", configurator = WeirConfigurator.class)
  public static class Streams {
    @OnMessage
    public String text(Reader reader) throws IOException {
      var text = new StringWriter();
      reader.transferTo(text);
      return text.toString();
    }

    @OnMessage
    public String bytes(InputStream stream) throws IOException {
      return stream.readAllBytes().length + " bytes";
    }
  }

  @ServerEndpoint(value = "/one/times/{factor}", configurator = WeirConfigurator.class)
  public static class Numbers {
    @OnMessage
    public long times(int number, @PathParam("factor") long factor) {
      return number * factor;
    }
  }

  /** Sends from a thread of its own, in turns blocking and not, until the socket closes. */
  @ServerEndpoint(value = "/one/ticker", configurator = WeirConfigurator.class)
  public static class Ticker {
    @OnOpen
    public void open(Session session) {
      new Thread(() -> tick(session)).start();
    }

    @OnMessage
    public void text(String unused) {}

    private static void tick(Session session) {
      try (session) {
        for (int i = 0; i < 500_000; i++) {
          session.getBasicRemote().sendText("tick");
          session.getAsyncRemote().sendText("tick").get();
        }
      } catch (IOException | ExecutionException | InterruptedException | IllegalStateException e) {
        // The client sees the close.
      }
    }
  }

  public record Word(String text) {}

  /** Takes letters only. */
  public static class Letters implements Decoder.Text<Word> {
    @Override
    public Word decode(String text) throws DecodeException {
      if (!text.matches("[a-z]+")) {
        throw new DecodeException(text, "no word");
      }
      return new Word(text);
    }

    @Override
    public boolean willDecode(String text) {
      return true;
    }

    @Override
    public void destroy() {
      System.err.println("The decoder is destroyed");
    }
  }

  public static class Quotes implements Encoder.Text<Word> {
    @Override
    public String encode(Word word) {
      return "'" + word.text() + "'";
    }
  }

  @ServerEndpoint(
      value = "/one/words",
      decoders = Letters.class,
      encoders = Quotes.class,
      configurator = WeirConfigurator.class)
  public static class Decoded {
    @OnMessage
    public Word word(Word word) {
      return word;
    }
  }

  @ServerEndpoint(value = "/one/injected", configurator = WeirConfigurator.class)
  public static class Injected {
    private boolean isConstructed;

    @PostConstruct
    public void construct() {
      isConstructed = true;
    }

    @OnMessage
    public String text(String unused) {
      return "constructed " + isConstructed;
    }
  }

  @ServerEndpoint("/unwatched-injected")
  public static class UnwatchedInjected extends Injected {
    @OnMessage
    @Override
    public String text(String unused) {
      return super.text(unused);
    }
  }

  @ServerEndpoint(value = "/one/never-injected", configurator = WeirConfigurator.class)
  public static class NeverInjected {
    @PostConstruct
    public void construct() {
      throw new IllegalStateException("cannot be constructed");
    }

    @OnMessage
    public void text(String unused) {}
  }

  /** Has a say in every step of the handshake. */
  public static class Own extends Configurator {
    @Override
    public boolean checkOrigin(@Nullable String origin) {
      return origin == null;
    }

    @Override
    public String getNegotiatedSubprotocol(List<String> supported, List<String> requested) {
      return requested.isEmpty() ? "" : requested.get(requested.size() - 1);
    }

    @Override
    public void modifyHandshake(
        ServerEndpointConfig config, HandshakeRequest request, HandshakeResponse response) {
      if ("fail".equals(request.getQueryString())) {
        throw new IllegalStateException("asked to");
      }
      config.getUserProperties().put("greeting", "hello");
    }

    @Override
    public <T> T getEndpointInstance(Class<T> type) throws InstantiationException {
      if (!type.equals(Configured.class)) {
        throw new InstantiationException("asked to");
      }
      return type.cast(new Configured("world"));
    }
  }

  public static class Both extends WeirConfigurator {
    public Both() {
      super(new Own());
    }

    @Override
    protected String warning(Refusal refusal) {
      return "SLOW " + refusal.retryAfter().orElseThrow().toSeconds();
    }
  }

  @ServerEndpoint(value = "/one/own", configurator = Both.class)
  public static class Configured {
    private final String name;

    public Configured(String name) {
      this.name = name;
    }

    @OnOpen
    public void open(EndpointConfig config, Session session) throws IOException {
      session.getBasicRemote().sendText(config.getUserProperties().get("greeting") + " " + name);
    }

    @OnMessage
    public String text(String text) {
      return text;
    }
  }

  @ServerEndpoint(value = "/one/never-made", configurator = Both.class)
  public static class NeverMade {
    @OnMessage
    public void text(String unused) {}
  }

  @ServerEndpoint("/unwatched")
  public static class Unwatched {
    @OnMessage
    public String text(String text) throws EncodeException {
      return switch (text) {
        case "throw" -> throw new IllegalStateException("asked to");
        case "unencodable" -> throw new EncodeException(text, "asked to");
        default -> text;
      };
    }
  }
}
