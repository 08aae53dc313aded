package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;

/** The fuzz target for store URLs. It only parses them, and connects to nothing. */
public final class RedisUrls {
  private static final String PASSWORD = "Zq7xV9kW";

  private RedisUrls() {}

  /** No error quotes a URL, and any password comes out as it was before it was escaped. */
  public static void check(byte[] input) {
    String text = new String(input, UTF_8);
    try {
      RedisUrl url = RedisUrl.parse(text.replace("PASSWORD", PASSWORD));
      assertThat(url.hosts()).isNotEmpty().allMatch(host -> host.getPort() > 0);
      assertThat(url.toString()).doesNotContain(PASSWORD);
    } catch (IllegalArgumentException e) {
      assertThat(e).isExactlyInstanceOf(IllegalArgumentException.class).hasNoCause();
      assertThat(e.getMessage()).doesNotContain(PASSWORD).doesNotContain("URLDecoder");
    }
    if (!text.isEmpty()) {
      String escaped = URLEncoder.encode(text, UTF_8).replace("+", "%20");
      assertThat(RedisUrl.parse("redis://ann:" + escaped + "@host").password()).isEqualTo(text);
    }
  }
}
