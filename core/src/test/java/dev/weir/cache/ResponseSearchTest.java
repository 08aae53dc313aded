package dev.weir.cache;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** No encoding of a body hides a text from the search. */
class ResponseSearchTest {
  private static final String TEXT = "ann@example.org";

  private static boolean mayHoldText(byte[] body, String... encodings) {
    var headers = Stream.of(encodings).map(each -> Map.entry("Content-Encoding", each)).toList();
    return !new ResponseSearch(headers, body)
        .find(Map.of("from", ResponseSearch.forText(TEXT)))
        .isEmpty();
  }

  private static byte[] page(int padding, String end) {
    return (" ".repeat(padding) + end).getBytes(UTF_8);
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }

  @Test
  void twoEncodings() throws IOException {
    byte[] twice = gzip(gzip(page(100, TEXT)));

    assertThat(mayHoldText(twice, "gzip, gzip")).isTrue();
    assertThat(mayHoldText(twice, "gzip", "gzip")).isTrue();
  }

  @Test
  void deflateWithoutItsHeader() throws IOException {
    var bytes = new ByteArrayOutputStream();
    var raw = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
    try (var out = new DeflaterOutputStream(bytes, raw)) {
      out.write(page(100, TEXT));
    }
    raw.end();

    assertThat(mayHoldText(bytes.toByteArray(), "deflate")).isTrue();
  }

  @Test
  void aBodyThatInflatesFar() throws IOException {
    assertThat(mayHoldText(gzip(page(500_000, TEXT)), "gzip")).isTrue();
    assertThat(mayHoldText(gzip(page(5_000_000, TEXT)), "gzip")).isTrue();
  }

  @Test
  void twoBytesForEachCharacter() {
    assertThat(mayHoldText(TEXT.getBytes(UTF_16))).isTrue();
  }

  @Test
  void anOrdinaryBodyIsSearchedToItsEnd() throws IOException {
    assertThat(mayHoldText(page(100, "other"), "identity")).isFalse();
    assertThat(mayHoldText(gzip(page(500_000, "other")), "GZIP")).isFalse();
  }
}
