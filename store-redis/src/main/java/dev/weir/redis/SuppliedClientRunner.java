package dev.weir.redis;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.Connection;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/** Runs the script through the application's own client, which finds the servers by itself. */
record SuppliedClientRunner(UnifiedJedis client, Script script) implements ScriptRunner {

  @Override
  public Replies send(List<Run> runs) {
    return () -> runs.stream().map(this::send).toList();
  }

  private Object send(Run run) {
    if (Thread.currentThread().isInterrupted()) {
      return RedisErrors.closed(); // The client is not ours to close, so it would go on.
    }
    try {
      try {
        return once(script.evalSha(run));
      } catch (JedisNoScriptException e) {
        return once(script.eval(run));
      }
    } catch (RuntimeException e) {
      return e;
    }
  }

  /**
   * A client may try again after a redirect or a failed connect. It is stopped where a connection
   * broke with the script on it, which may have run, and would charge twice.
   */
  private Object once(CommandArguments command) {
    var last = new AtomicReference<@Nullable Connection>();
    return client.executeCommand(
        new CommandObject<>(command, BuilderFactory.RAW_OBJECT)
            .withPreProcessHook(
                connection -> {
                  Connection before = last.getAndSet(connection);
                  if (before != null && before.isBroken()) {
                    throw RedisErrors.lost("Redis");
                  }
                }));
  }
}
