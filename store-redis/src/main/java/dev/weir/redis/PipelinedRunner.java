package dev.weir.redis;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * Sends all runs in one round trip, on a bare connection. Jedis's own Cluster client would send a
 * script again after a timeout, and so charge twice.
 */
record PipelinedRunner(ServerConnection connection, Script script) implements ScriptRunner {

  @Override
  public boolean isReady() {
    return connection.isUp();
  }

  @Override
  public Replies send(List<Run> runs) {
    int commands = connection.write(jedis -> write(jedis, runs, false));
    return new Replies() {
      @Override
      public List<Object> get() {
        return complete(runs, connection.use(jedis -> read(jedis, runs, commands)));
      }

      @Override
      public boolean arriveWithin(int millis, int bytes) {
        return connection.replyArrivesWithin(millis, bytes);
      }
    };
  }

  /** Sends the script itself where Redis did not know it, and so has not run it. */
  private List<Object> complete(List<Run> runs, List<Object> replies) {
    List<Run> unknown = new ArrayList<>(0);
    for (int i = 0; i < runs.size(); i++) {
      if (replies.get(i) instanceof JedisNoScriptException) {
        unknown.add(runs.get(i));
      }
    }
    if (!unknown.isEmpty()) {
      int commands = connection.write(jedis -> write(jedis, unknown, true));
      Iterator<Object> again = connection.use(jedis -> read(jedis, unknown, commands)).iterator();
      replies.replaceAll(reply -> reply instanceof JedisNoScriptException ? again.next() : reply);
    }
    for (Object reply : replies) {
      if (reply instanceof JedisDataException error && RedisErrors.isReplica(error)) {
        connection.disconnect(); // The name may lead to the new primary by now.
      }
    }
    return replies;
  }

  /** Returns the number of commands. */
  private int write(Connection jedis, List<Run> runs, boolean withSource) {
    int commands = 0;
    for (Run run : runs) {
      if (run.isAsking()) {
        jedis.sendCommand(Command.ASKING);
        commands++;
      }
      jedis.sendCommand(withSource ? script.eval(run) : script.evalSha(run));
      commands++;
    }
    jedis.getMany(0); // which flushes
    return commands;
  }

  private static List<Object> read(Connection jedis, List<Run> runs, int commands) {
    Iterator<Object> all = jedis.getMany(commands).iterator();
    List<Object> replies = new ArrayList<>(runs.size());
    for (Run run : runs) {
      Object asked = run.isAsking() ? all.next() : null;
      Object reply = all.next();
      // If ASKING was refused, the redirect only leads back, and the refusal is the cause.
      boolean isRefused =
          asked instanceof JedisDataException && reply instanceof JedisRedirectionException;
      replies.add(isRefused ? asked : reply);
    }
    return replies;
  }

  @Override
  public void abortStuckWrite() {
    connection.abortStuckWrite();
  }

  @Override
  public void close() {
    connection.close();
  }
}
