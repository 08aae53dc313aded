package dev.weir.redis;

import dev.weir.spi.ThrottledLog;
import dev.weir.store.StoreException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Turns a failure into a message that is safe to log: those of Jedis and Redis quote hosts and
 * users.
 */
final class RedisErrors {
  private static final Pattern ACL =
      Pattern.compile("NOPERM|ACL failure|user executing the script");
  private static final Pattern COMMAND = Pattern.compile("'([a-z|-]+)' command");
  private static final Pattern CODE =
      Pattern.compile(
          "\\b(READONLY|OOM|LOADING|BUSY|CLUSTERDOWN|MASTERDOWN|NOREPLICAS|MISCONF|DENIED|TRYAGAIN)\\b");

  private RedisErrors() {}

  static StoreException closed() {
    return new StoreException("Weir has been closed");
  }

  static StoreException lost(String server) {
    return new StoreException("the connection to " + server + " was lost");
  }

  static boolean isReplica(JedisDataException error) {
    return String.valueOf(error.getMessage()).contains("READONLY");
  }

  static boolean asksToTryAgain(RuntimeException error) {
    return error instanceof JedisDataException
        && String.valueOf(error.getMessage()).startsWith("TRYAGAIN");
  }

  /** {@code server} is "Redis" or "Sentinel". */
  static StoreException explain(RuntimeException failure, String server) {
    if (failure instanceof StoreException explained) {
      return explained;
    }
    for (Throwable cause = failure; cause != null; cause = next(cause)) {
      if (cause instanceof JedisDataException) {
        return ofReply(String.valueOf(cause.getMessage()), server);
      } else if (cause instanceof SSLException) {
        return StoreException.ofSetup(
            "TLS with "
                + server
                + " failed; check its certificate, the host name and the ca option");
      } else if (cause instanceof UnknownHostException) {
        return new StoreException("the host name of " + server + " is unknown");
      } else if (cause instanceof ConnectException) {
        return new StoreException(server + " refuses connections");
      } else if (cause instanceof SocketTimeoutException) {
        return new StoreException(server + " does not answer");
      }
    }
    return failure instanceof JedisConnectionException
        ? lost(server)
        : new StoreException(ThrottledLog.describe(failure));
  }

  private static @Nullable Throwable next(Throwable failure) {
    return failure.getCause() == null && failure.getSuppressed().length > 0
        ? failure.getSuppressed()[0]
        : failure.getCause();
  }

  private static StoreException ofReply(String error, String server) {
    if (error.startsWith("WRONGPASS")) {
      return StoreException.ofSetup(server + " says that the user or the password is wrong");
    }
    if (error.startsWith("NOAUTH")) {
      return StoreException.ofSetup(
          server
              + " wants a password, and the URL has "
              + (server.equals("Redis") ? "none" : "no sentinel-password"));
    }
    if (error.contains("without any password configured")) {
      return StoreException.ofSetup("the URL has a password, but " + server + " has none");
    }
    if (ACL.matcher(error).find()) {
      return StoreException.ofSetup(
          "the user lacks an ACL right in " + server + ": " + right(error));
    }
    if (error.contains("max number of clients")) {
      return new StoreException(server + " has reached maxclients");
    }
    if (error.matches("(MOVED|ASK|CROSSSLOT) .*")) {
      return StoreException.ofSetup(
          "this Redis is part of a Cluster, which needs redis-cluster://");
    }
    if (error.contains("cluster support disabled") || error.contains("unknown command")) {
      return StoreException.ofSetup("the server is not of the kind that the URL's scheme says");
    }
    if (error.contains("DB index")) {
      return StoreException.ofSetup("Redis has no database of the number in the URL");
    }
    Matcher code = CODE.matcher(error);
    if (!code.find()) {
      return new StoreException(server + " answers with an error");
    }
    return switch (code.group(1)) {
      case "READONLY" -> new StoreException("Redis is a read-only replica (READONLY)");
      case "OOM" -> StoreException.ofMemory("Redis is out of memory (OOM)");
      default -> new StoreException(server + " answers " + code.group(1));
    };
  }

  private static String right(String error) {
    Matcher command = COMMAND.matcher(error);
    if (command.find()) {
      return "+" + command.group(1);
    }
    // Before 7.2, Redis does not say which of a script's commands it refused.
    return error.contains(" key") ? "~weir:NAMESPACE:*" : "+time, +mget or +set";
  }
}
