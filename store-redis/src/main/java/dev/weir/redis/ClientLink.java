package dev.weir.redis;

import java.util.List;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** Runs the script through the application's own client, which finds the servers by itself. */
record ClientLink(UnifiedJedis client, Script script) implements Link {

  @Override
  public Replies send(List<Run> runs) {
    return () -> runs.stream().map(this::send).toList();
  }

  private Object send(Run run) {
    if (Thread.currentThread().isInterrupted()) {
      return Faults.closed(); // The client is not ours to close, so it would go on.
    }
    try {
      try {
        return client.evalsha(script.sha, run.keys(), run.arguments());
      } catch (JedisNoScriptException e) {
        return client.eval(script.source, run.keys(), run.arguments());
      }
    } catch (JedisException e) {
      return e;
    }
  }
}
