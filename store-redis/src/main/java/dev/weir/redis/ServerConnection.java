package dev.weir.redis;

import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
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
final class ServerConnection {
  private final HostAndPort address;
  private final JedisClientConfig config;
  private @Nullable Connection jedis;
  private @Nullable RedisInputStream input;
  private volatile @Nullable Socket socket;
  private volatile boolean isClosed;
  private volatile boolean isWriting;
  private volatile long writingSince;

  ServerConnection(HostAndPort address, JedisClientConfig config) {
    this.address = address;
    this.config = config;
  }

  HostAndPort address() {
    return address;
  }

  /**
   * Runs commands on the server. After a failure the connection is dropped, and nothing is sent
   * again.
   */
  <T> T use(Function<Connection, T> action) {
    try {
      if (jedis == null) {
        jedis =
            new Connection(this::openSocket, config) {
              @Override
              protected Object protocolRead(RedisInputStream from, PushConsumerChain pushes) {
                input = from;
                return super.protocolRead(from, pushes);
              }
            };
      }
      return action.apply(jedis);
    } catch (RuntimeException | Error e) {
      disconnect(); // or the next call might read this one's reply
      throw e;
    }
  }

  /** As {@link #use}, for an action that only writes: a socket's timeout does not cover that. */
  <T> T write(Function<Connection, T> action) {
    return use(
        connected -> {
          writingSince = System.nanoTime();
          isWriting = true;
          try {
            return action.apply(connected);
          } finally {
            isWriting = false;
          }
        });
  }

  /** Fails a write that has outlasted the timeout. Any thread may call this. */
  void abortStuckWrite() {
    long longest = TimeUnit.MILLISECONDS.toNanos(config.getSocketTimeoutMillis());
    if (isWriting && System.nanoTime() - writingSince > longest) {
      closeSocket();
    }
  }

  /** Whether it is connected, and has been answered. */
  boolean isUp() {
    return jedis != null && input != null;
  }

  /**
   * Waits for a reply to begin, and says whether it is a string of so many bytes and all there. The
   * rest of any other may stall or lead to another round trip, which no request's thread may wait
   * for. Unlike a timeout in Jedis, one here breaks nothing.
   */
  boolean replyArrivesWithin(int millis, int bytes) {
    if (jedis == null || input == null) {
      return false;
    }
    try {
      jedis.setSoTimeout(millis);
      try {
        long framed = "$\r\n\r\n".length() + Integer.toString(bytes).length() + (long) bytes;
        return input.peek((byte) '$') && input.available() >= framed;
      } finally {
        jedis.setSoTimeout(config.getSocketTimeoutMillis());
      }
    } catch (JedisConnectionException | IOException e) {
      return false;
    }
  }

  // The socket is kept apart, so that close can end a login that hangs.
  private Socket openSocket() {
    if (jedis != null) { // Jedis replaces a closed socket without a login or a SELECT.
      throw new JedisConnectionException("closed");
    }
    Socket opened = new DefaultJedisSocketFactory(address, config).createSocket();
    socket = opened;
    if (isClosed) {
      throw new JedisConnectionException("closed");
    }
    return opened;
  }

  /** Makes the next use connect anew, and so look the name up again. */
  void disconnect() {
    jedis = null;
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
