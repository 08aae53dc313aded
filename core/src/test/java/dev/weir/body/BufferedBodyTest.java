package dev.weir.body;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.weir.testing.FakeRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class BufferedBodyTest {
  private static final byte[] ANN = padded(20);

  private static byte[] padded(int length) {
    return (" ".repeat(length - 11) + "{\"u\":\"ann\"}").getBytes(UTF_8);
  }

  private static FakeRequest post(byte[] body) {
    return new FakeRequest("POST /").body(new ByteArrayInputStream(body));
  }

  private static void assertRefused(int status, FakeRequest request) {
    assertThatExceptionOfType(BadBodyException.class)
        .isThrownBy(() -> request.fields().json("/u"))
        .matches(e -> e.status() == status);
  }

  @Test
  void theLargestBodyIsSearchedAgainAndGivenBack() {
    byte[] body = padded(BufferedBody.MAX_BYTES);
    FakeRequest request = post(body);

    assertThat(request.fields().json("/u")).containsExactly("ann");
    assertThat(request.body()).hasBinaryContent(body);
    assertThat(request.fields().json("/u")).containsExactly("ann");
  }

  @Test
  void aLengthAboveTheLimitIsRefusedUnread() throws IOException {
    FakeRequest request =
        post(ANN)
            .with("Content-Type", "application/json")
            .with("Content-Length", "" + (BufferedBody.MAX_BYTES + 1));
    InputStream original = request.body();

    assertRefused(413, request);
    assertThat(original.available()).isEqualTo(ANN.length);
  }

  @Test
  void aLongerBodyIsReadOnlyToTheLimitAndStaysWhole() throws IOException {
    byte[] body = padded(BufferedBody.MAX_BYTES + 100);
    FakeRequest request = post(body);
    InputStream original = request.body();

    assertRefused(413, request);
    assertRefused(413, request);
    assertThat(original.available()).isEqualTo(99);
    assertThat(request.body()).hasBinaryContent(body);
  }

  @Test
  void anUntrueLengthHidesNothing() {
    assertThat(post(ANN).with("Content-Length", "3").fields().json("/u")).containsExactly("ann");
  }

  @Test
  void anUploadThatBreaksOffIsNotTakenForWhole() throws IOException {
    InputStream closed = InputStream.nullInputStream();
    closed.close();
    var request =
        new FakeRequest("POST /")
            .body(new SequenceInputStream(new ByteArrayInputStream(ANN), closed));

    assertRefused(400, request);
    assertThatIOException().isThrownBy(request.body()::readAllBytes);
  }

  @Test
  void compressionHidesNothing() throws IOException {
    for (String coding : new String[] {"GZIP", "deflate", "Deflate"}) {
      byte[] body = packed(coding, ANN);
      FakeRequest request = post(body).with("Content-Encoding", coding);

      assertThat(request.fields().json("/u")).containsExactly("ann");
      assertThat(request.body()).hasBinaryContent(body);
    }
  }

  @Test
  void aCodingThatCannotBeUndoneLeavesDoubt() throws IOException {
    byte[] whole = packed("GZIP", ANN);
    byte[] cut = Arrays.copyOf(whole, whole.length - 4);

    assertThat(post(cut).with("Content-Encoding", "gzip").fields().json("/u"))
        .containsExactly("ann", "");
    assertThat(post(ANN).with("Content-Encoding", "gzip").fields().json("/u"))
        .containsExactly("ann", "");
    assertThat(post(ANN).with("Content-Encoding", "br").fields().json("/u"))
        .containsExactly("ann", "");
  }

  @Test
  void theLimitHoldsAfterInflating() throws IOException {
    assertRefused(
        413,
        post(packed("GZIP", padded(BufferedBody.MAX_BYTES + 1))).with("Content-Encoding", "gzip"));
    assertRefused(413, post(packed("GZIP", padded(100_000))).with("Content-Encoding", "gzip"));
  }

  /** "Deflate" leaves out the header of zlib. */
  private static byte[] packed(String coding, byte[] plain) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        coding.equals("GZIP")
            ? new GZIPOutputStream(bytes)
            : new DeflaterOutputStream(bytes, new Deflater(9, coding.equals("Deflate")))) {
      out.write(plain);
    }
    return bytes.toByteArray();
  }
}
