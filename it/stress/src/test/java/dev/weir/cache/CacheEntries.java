package dev.weir.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.http.Reply;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The fuzz target for cached responses in a shared store. */
public final class CacheEntries {
  private static final String URL = "http://shop.example/prices";
  private static final long NOW = 1_000_000_000;

  private CacheEntries() {}

  /**
   * The input damages a real value, and the checksum is mended so that the rest is read. What comes
   * out is a response that is safe to send, and the same when it is stored again.
   */
  public static void check(byte[] input) throws ReflectiveOperationException {
    Reply content = Reply.replay("text/plain", List.of(Map.entry("ETag", "a")), new byte[] {1, 2});
    var variant = new Variant(List.of("accept"), "seal", false);
    var entry =
        new CacheEntry(
            URL, "api", Audience.PUBLIC, null, variant, content, NOW, Freshness.UNLIMITED, 0);
    byte[] real = EntryCodec.encode(URL, List.of(entry, entry), 0);
    byte[] value = Arrays.copyOf(real, Math.max(real.length, input.length));
    for (int i = 0; i < input.length; i++) {
      value[i] ^= input[i];
    }
    Method checksum = EntryCodec.class.getDeclaredMethod("checksum", String.class, byte[].class);
    checksum.setAccessible(true);
    ByteBuffer.wrap(value).putInt((int) checksum.invoke(null, URL, value));

    List<CacheEntry> entries = EntryCodec.decode(URL, value, 0, NOW);

    for (CacheEntry each : entries) {
      Reply reply = each.reply(NOW, 0);
      assertThat(reply.contentType() + reply.headers()).doesNotContain("\r", "\n");
    }
    byte[] again = EntryCodec.encode(URL, entries, 0);
    assertThat(EntryCodec.encode(URL, EntryCodec.decode(URL, again, 0, NOW), 0)).isEqualTo(again);
    assertThat(EntryCodec.decode(URL + "?", value, 0, NOW)).isEmpty();
  }
}
