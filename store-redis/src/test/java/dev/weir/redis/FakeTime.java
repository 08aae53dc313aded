package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.store.StoreSettings;
import dev.weir.store.Time;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;

/** Opens a store on a real Redis whose script is told the time, and whose keys do not run out. */
final class FakeTime {
  private FakeTime() {}

  static RedisStore open(String url, Time time) {
    String source = new String(Script.CHARGE.source, UTF_8);
    assertThat(source).contains("redis.call('TIME')", "'PX', millis[life]");
    String told =
        source
            .replace("redis.call('TIME')", "{0, ARGV[2]}")
            .replace("'PX', millis[life]", "'PX', 600000");
    var settings =
        new StoreSettings(
            url, UUID.randomUUID().toString(), Duration.ofMinutes(1), OptionalLong.empty(), time);
    return RedisStore.open(
        RedisUrl.parse(url), settings, new Script(told.getBytes(UTF_8)), link -> tell(link, time));
  }

  private static Link tell(Link link, Time time) {
    return new Link() {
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
                        new Run(run.keys(), List.of(run.arguments().get(0), now), run.isAsking()))
                .toList());
      }

      @Override
      public void close() {
        link.close();
      }
    };
  }
}
