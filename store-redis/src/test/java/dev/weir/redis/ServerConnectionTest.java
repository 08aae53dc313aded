package dev.weir.redis;

import static dev.weir.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.redis.testing.RedisServer;
import dev.weir.redis.testing.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;

class ServerConnectionTest {
  private static final int LONG_ENOUGH_MILLIS = 20_000;

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private ServerConnection line;

  /** A request's own thread reads only what it has heard, so it must hear no part of a reply. */
  @Test
  void aReplyIsHeardOnlyIfItIsAllThere() throws IOException {
    try (var relay = new Relay(redis)) {
      connect(relay.address());
      echo(new byte[33]);
      assertThat(line.replyArrivesWithin(LONG_ENOUGH_MILLIS, 33)).isTrue();
      line.use(Connection::getOne);

      relay.stallReplies();
      echo(new byte[33]);

      assertThat(line.replyArrivesWithin(LONG_ENOUGH_MILLIS, 33)).isFalse();
    }
  }

  @Test
  void aWriteThatNobodyReadsCanBeEnded() {
    connect(redis.address());
    redis.freeze();
    var write = CompletableFuture.runAsync(() -> echo(new byte[32 << 20]));

    until(
        "the write has ended",
        () -> {
          line.abortStuckWrite();
          return write.isDone();
        });

    assertThatThrownBy(write::join).hasCauseInstanceOf(JedisConnectionException.class);
    redis.thaw();
    assertThat(line.use(Connection::ping)).isTrue();
  }

  /** Jedis would dial again by itself, and skip the login and the choice of a database. */
  @Test
  void aSocketThatWasClosedMeanwhileLeadsToNoOtherDatabase() {
    connect(redis.address());
    line.use(
        connection -> {
          connection.disconnect();
          return connection;
        });

    assertThatThrownBy(() -> line.use(Connection::ping))
        .isInstanceOf(JedisConnectionException.class);
    var info = new CommandArguments(Command.CLIENT).add("INFO");
    assertThat((byte[]) line.use(connection -> connection.executeCommand(info)))
        .asString()
        .contains(" db=3 ");
  }

  private void connect(String address) {
    line =
        new ServerConnector(RedisUrl.parse("redis://" + address + "/3"), Duration.ofSeconds(2))
            .server(HostAndPort.from(address));
    line.use(Connection::ping);
  }

  private void echo(byte[] bytes) {
    line.write(
        connection -> {
          connection.sendCommand(Command.ECHO, bytes);
          return connection.getMany(0);
        });
  }
}
