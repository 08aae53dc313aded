package dev.weir.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.weir.testing.FakeRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A body that is too large to search is refused only if it may be of the kind that is sought. */
class LargeBodiesTest {
  private static final String BYTES = "application/octet-stream";
  private static final String PADDING = " ".repeat(BufferedBody.MAX_BYTES);

  private static FakeRequest post(String type, String body) {
    return new FakeRequest("POST /").body(type, body.getBytes(ISO_8859_1));
  }

  private static FakeRequest announced(String line, byte[] start) {
    return new FakeRequest(line)
        .body(new ByteArrayInputStream(start))
        .with("Content-Type", BYTES)
        .with("Content-Length", "3000000");
  }

  private static void assertTooLarge(ThrowingCallable search) {
    assertThatExceptionOfType(BadBodyException.class)
        .isThrownBy(search)
        .matches(e -> e.status() == 413);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "application/x-www-form-urlencoded",
        "Application/X-WWW-Form-Urlencoded, text/plain",
        "multipart/form-data; boundary=b",
        "multipart/mixed; boundary=b",
        "application/*"
      })
  void aTypeThatMayBeAFormsIsRefused(String type) {
    assertTooLarge(() -> post(type, "p=" + PADDING + "&u=ann").fields().form("u"));
  }

  @Test
  void anotherTypeIsNotReadAndTheQueryStillCounts() throws IOException {
    FakeRequest request = announced("POST /?u=ann", new byte[9]);
    InputStream original = request.body();

    assertThat(request.fields().form("u")).containsExactly("ann", "");
    assertThat(original.available()).isEqualTo(9);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[1,", "{}", "{\"p\":\"", "/*", "# c\n{", ")]}'\n[", "\1{"})
  void whatMayBeJsonIsRefusedUnderAnyType(String start) {
    assertTooLarge(() -> post(BYTES, start + PADDING + "{\"u\":1}").fields().json("/u"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a,b\n", "<?xml", "--b\r\n", "[INFO] started", "{\\rtf1", "\0\0\0\0"})
  void whatIsPlainlyNoJsonStaysWhole(String start) {
    FakeRequest request = post(BYTES, start + PADDING);

    assertThat(request.fields().json("/u")).containsExactly("");
    assertThat(request.body()).hasBinaryContent((start + PADDING).getBytes(ISO_8859_1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\0", "\1", "\f", "\33", " \1"})
  void norAreControlCharactersAlone(String filling) {
    assertThat(post(BYTES, filling.repeat(3_000_000)).fields().json("/u")).containsExactly("");
  }

  @Test
  void noFirstByteMakesNoiseJson() {
    byte[] noise = new byte[BufferedBody.START_BYTES * 2];
    var random = new Random(7);
    for (int first = 0; first < 256; first++) {
      random.nextBytes(noise);
      noise[0] = (byte) first;

      assertThat(announced("POST /", noise).fields().json("/u")).containsExactly("");
    }
  }

  @Test
  void aValueBeforeTheBodyStopsBeingJsonIsCounted() {
    assertThat(post(BYTES, "{\"u\":\"ann\"} x" + PADDING).fields().json("/u"))
        .containsExactly("ann", "");
  }

  @Test
  void charsetsAndCompressionHideNoLargeJson() throws IOException {
    String json = "{" + PADDING + "\"u\":1}";
    FakeRequest wide = new FakeRequest("POST /").body(BYTES, json.getBytes(UTF_16));

    assertTooLarge(() -> wide.fields().json("/u"));
    assertTooLarge(() -> gzipped(pack(json)).fields().json("/u"));
    assertThat(gzipped(pack("a,b\n" + PADDING)).fields().json("/u")).containsExactly("");
  }

  @Test
  void aLongGzipHeaderHidesNothing() throws IOException {
    byte[] endlessName = Arrays.copyOf(pack(""), BufferedBody.MAX_BYTES + 1);
    endlessName[3] = 8;
    Arrays.fill(endlessName, 10, endlessName.length, (byte) 'x');

    assertTooLarge(() -> gzipped(endlessName).fields().json("/u"));
  }

  private static FakeRequest gzipped(byte[] body) {
    return new FakeRequest("POST /").body(BYTES, body).with("Content-Encoding", "gzip");
  }

  private static byte[] pack(String text) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(ISO_8859_1));
    }
    return packed.toByteArray();
  }
}
