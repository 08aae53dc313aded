package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.store.Store;
import dev.weir.store.StoreProvider;
import dev.weir.store.StoreSettings;
import dev.weir.store.Time;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Opens a store on a real Redis whose scripts are told the time, and whose counters do not run out.
 */
public final class FakeTime {
  private FakeTime() {}

  static Store open(String url, Time time) {
    return open(url, UUID.randomUUID().toString(), time);
  }

  public static Store open(String url, String namespace, Time time) {
    var settings =
        new StoreSettings(url, namespace, Duration.ofMinutes(1), OptionalLong.empty(), time);
    return RedisStore.open(
        RedisUrl.parse(url),
        settings,
        (line, script) -> tell(new PipelinedRunner(line, told(script)), time));
  }

  /** Each store that it opens has this namespace, and its own site's time. */
  static StoreProvider provider(String url, String namespace) {
    return new StoreProvider() {
      @Override
      public boolean serves(String scheme) {
        return false;
      }

      /** Or refusals would be remembered by the real clock. */
      @Override
      public boolean isShared() {
        return false;
      }

      @Override
      public Store open(StoreSettings settings) {
        return FakeTime.open(url, namespace, settings.time());
      }
    };
  }

  private static Script told(Script script) {
    if (script.equals(Script.ROOM)) {
      return script;
    }
    assertThat(new String(Script.CHARGE.source, UTF_8)).contains("'PX', millis[life]");
    String source = new String(script.source, UTF_8);
    assertThat(source).contains("redis.call('TIME')");
    return new Script(
        source
            .replace("redis.call('TIME')", "{0, ARGV[#ARGV]}")
            .replace("'PX', millis[life]", "'PX', 600000")
            .getBytes(UTF_8));
  }

  private static ScriptRunner tell(ScriptRunner link, Time time) {
    return new ScriptRunner() {
      @Override
      public boolean isReady() {
        return link.isReady();
      }

      @Override
      public Replies send(List<Run> runs) {
        byte[] now = Long.toString(time.steady()).getBytes(UTF_8);
        return link.send(
            runs.stream()
                .map(
                    run ->
                        new Run(
                            run.keys(),
                            Stream.concat(run.arguments().stream(), Stream.of(now)).toList(),
                            run.isAsking()))
                .toList());
      }

      @Override
      public void close() {
        link.close();
      }
    };
  }
}
