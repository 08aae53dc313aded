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
final class PipelinedRunner implements ScriptRunner {
  private final ServerConnection line;
  private final Script script;

  PipelinedRunner(ServerConnection line, Script script) {
    this.line = line;
    this.script = script;
  }

  @Override
  public boolean isReady() {
    return line.isUp();
  }

  @Override
  public Replies send(List<Run> runs) {
    int commands = line.write(connection -> write(connection, runs, false));
    return new Replies() {
      @Override
      public List<Object> get() {
        return complete(runs, line.use(connection -> read(connection, runs, commands)));
      }

      @Override
      public boolean arriveWithin(int millis, int bytes) {
        return line.hearsWithin(millis, bytes);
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
      int commands = line.write(connection -> write(connection, unknown, true));
      Iterator<Object> again =
          line.use(connection -> read(connection, unknown, commands)).iterator();
      replies.replaceAll(reply -> reply instanceof JedisNoScriptException ? again.next() : reply);
    }
    for (Object reply : replies) {
      if (reply instanceof JedisDataException error && RedisErrors.isReplica(error)) {
        line.hangUp(); // The name may lead to the new primary by now.
      }
    }
    return replies;
  }

  /** Returns the number of commands. */
  private int write(Connection connection, List<Run> runs, boolean withSource) {
    int commands = 0;
    for (Run run : runs) {
      if (run.isAsking()) {
        connection.sendCommand(Command.ASKING);
        commands++;
      }
      connection.sendCommand(withSource ? script.inFull(run) : script.byDigest(run));
      commands++;
    }
    connection.getMany(0); // which flushes
    return commands;
  }

  private static List<Object> read(Connection connection, List<Run> runs, int commands) {
    Iterator<Object> all = connection.getMany(commands).iterator();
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
  public void endIfStuck() {
    line.endIfStuck();
  }

  @Override
  public void close() {
    line.close();
  }
}
