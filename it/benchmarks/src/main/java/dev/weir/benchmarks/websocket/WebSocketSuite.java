package dev.weir.benchmarks.websocket;

import static dev.weir.benchmarks.harness.Column.keeps;
import static dev.weir.benchmarks.harness.Column.whole;
import static dev.weir.benchmarks.harness.Column.words;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Verify;
import com.google.common.reflect.Reflection;
import dev.weir.Weir;
import dev.weir.benchmarks.harness.Axis;
import dev.weir.benchmarks.harness.Cell;
import dev.weir.benchmarks.harness.Jvm;
import dev.weir.benchmarks.harness.Options;
import dev.weir.benchmarks.harness.Quota;
import dev.weir.benchmarks.harness.Suite;
import dev.weir.benchmarks.harness.Table;
import dev.weir.benchmarks.harness.Turn;
import dev.weir.benchmarks.harness.Visitor;
import dev.weir.benchmarks.http.Server;
import dev.weir.benchmarks.http.TomcatServer;
import dev.weir.benchmarks.limiter.Peers;
import dev.weir.http.Request;
import dev.weir.redis.testing.RedisServer;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.MessageLimiter;
import dev.weir.spi.RequestHandler.Endpoint;
import dev.weir.spi.RequestHandler.Phase;
import java.lang.reflect.InvocationHandler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The time of one admitted message. */
public final class WebSocketSuite implements Suite {
  private static final String WEIR = "weir";

  private final Map<String, Runnable> senders = new HashMap<>();
  private @Nullable Server server;
  private @Nullable RedisServer redis;

  @Override
  public String name() {
    return "websocket";
  }

  @Override
  public String caption() {
    return "Nanoseconds for a message of one connection. Through the socket, texts of 100 bytes"
        + " go to Tomcat 100 at a time.";
  }

  @Override
  public List<Axis> axes() {
    return List.of(new Axis("path", "memory", "redis", "socket"));
  }

  @Override
  public List<String> contestants() {
    return List.of(WEIR, "bare");
  }

  @Override
  public List<Table> tables() {
    Map<String, String> labels =
        Map.of(
            "memory", "its decision, in memory",
            "redis", "its decision, on Redis",
            "socket", "through a socket on Tomcat, in memory");
    return List.of(
        new Table(
            "websocket",
            words("A message", row -> requireNonNull(labels.get(row.cell().get("path")))),
            whole("Weir", WEIR),
            whole("Without", "bare"),
            keeps("Weir keeps", WEIR, "bare")));
  }

  @Override
  public int defaultRounds() {
    return 11;
  }

  @Override
  public List<String> flags() {
    return Jvm.heap("1g");
  }

  @Override
  public boolean enters(String contestant, Cell cell) {
    return contestant.equals(WEIR) || cell.get("path").equals("socket");
  }

  @Override
  public List<Double> measure(String contestant, Cell cell, Options options) throws Exception {
    String path = cell.get("path");
    Runnable sender = senders.get(path + contestant);
    if (sender == null) {
      sender = sender(path, contestant.equals(WEIR));
      senders.put(path + contestant, sender);
      Turn.nanosPerCall(List.of(sender), options.number("warmup", 2500));
    }
    double nanos = Turn.nanosPerCall(List.of(sender), options.number("time", 300));
    return List.of(path.equals("socket") ? nanos / Chat.BATCH : nanos);
  }

  private Runnable sender(String path, boolean isLimited) throws Exception {
    Weir.Builder rules =
        Peers.weir()
            .set("rules.chat.match", "/chat")
            .set("rules.chat.messages", Quota.AMPLE.window());
    if (path.equals("redis")) {
      redis = RedisServer.start();
      Peers.onRedis(rules, redis.address());
    }
    Weir weir = rules.build();
    if (server == null && path.equals("socket")) {
      server = new TomcatServer();
    }
    Runnable sender =
        path.equals("socket")
            ? Chat.connect(requireNonNull(server), isLimited ? Optional.of(weir) : Optional.empty())
            : decision(weir);
    long before = weir.control().rules().get(0).allowed();
    sender.run();
    boolean isCounted = weir.control().rules().get(0).allowed() > before;
    Verify.verify(isCounted == isLimited, "Messages are not counted as they should be");
    return sender;
  }

  private static Runnable decision(Weir weir) {
    Request handshake =
        Reflection.newProxy(
            Request.class,
            (proxy, method, args) ->
                switch (method.getName()) {
                  case "method" -> "GET";
                  case "path" -> "/chat";
                  case "peer" -> Visitor.address(0);
                  case "headers" -> List.of();
                  default ->
                      method.isDefault()
                          ? InvocationHandler.invokeDefault(proxy, method, args)
                          : null;
                });
    MessageLimiter conversation =
        weir.handler(FrontEnd.named("chat"))
            .begin(handshake, Phase.AFTER_SIGN_IN, Endpoint.PLAIN)
            .upgrade();
    return () -> Verify.verify(conversation.message() == null, "A message was refused");
  }

  @Override
  public void close() {
    if (redis != null) {
      redis.close();
    }
  }
}
