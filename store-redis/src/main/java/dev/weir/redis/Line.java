package dev.weir.redis;

import java.io.IOException;
import java.net.Socket;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.PushConsumerChain;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.RedisInputStream;

/** One thread's connection to one server, made when needed. Any thread may close it. */
final class Line {
  private final HostAndPort address;
  private final JedisClientConfig config;
  private @Nullable Connection connection;
  private @Nullable RedisInputStream input;
  private volatile @Nullable Socket socket;
  private volatile boolean isClosed;

  Line(HostAndPort address, JedisClientConfig config) {
    this.address = address;
    this.config = config;
  }

  HostAndPort address() {
    return address;
  }

  /** Talks to the server. After a failure the connection is dropped, and nothing is sent again. */
  <T> T use(Function<Connection, T> talk) {
    try {
      if (connection == null) {
        connection =
            new Connection(this::dial, config) {
              @Override
              protected Object protocolRead(RedisInputStream from, PushConsumerChain pushes) {
                input = from;
                return super.protocolRead(from, pushes);
              }
            };
      }
      return talk.apply(connection);
    } catch (RuntimeException | Error e) {
      hangUp(); // or the next call might read this one's reply
      throw e;
    }
  }

  /** Whether it is connected, and has been answered. */
  boolean isUp() {
    return connection != null && input != null;
  }

  /**
   * Waits for a reply's first byte. Unlike a timeout in Jedis, one here breaks nothing. An error
   * does not count, as it may lead to another round trip, which no request's thread may wait for.
   */
  boolean hearsWithin(int millis) {
    if (connection == null || input == null) {
      return false;
    }
    try {
      connection.setSoTimeout(millis);
      try {
        return !input.peek((byte) '-');
      } finally {
        connection.setSoTimeout(config.getSocketTimeoutMillis());
      }
    } catch (JedisConnectionException e) {
      return false;
    }
  }

  // The socket is kept apart, so that close can end a login that hangs.
  private Socket dial() {
    Socket dialled = new DefaultJedisSocketFactory(address, config).createSocket();
    socket = dialled;
    if (isClosed) {
      throw new JedisConnectionException("closed");
    }
    return dialled;
  }

  /** Makes the next use connect anew, and so look the name up again. */
  void hangUp() {
    connection = null;
    input = null;
    closeSocket();
  }

  void close() {
    isClosed = true;
    closeSocket();
  }

  private void closeSocket() {
    Socket open = socket;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      // It is as closed as it will get.
    }
  }
}
