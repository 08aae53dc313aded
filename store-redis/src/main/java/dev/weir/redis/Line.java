package dev.weir.redis;

import java.io.IOException;
import java.net.Socket;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** One thread's connection to one server, made when needed. Any thread may close it. */
final class Line {
  private final HostAndPort address;
  private final JedisClientConfig config;
  private @Nullable Connection connection;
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
        connection = new Connection(this::dial, config);
      }
      return talk.apply(connection);
    } catch (RuntimeException e) {
      hangUp();
      throw e;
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
