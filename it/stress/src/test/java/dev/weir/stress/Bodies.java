package dev.weir.stress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.body.BadBodyException;
import dev.weir.body.BodyFields;
import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import dev.weir.testing.FakeRequest;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * A body is refused with a {@link BadBodyException}, or counted under the value that an application
 * would read from it. Either way the application gets the same bytes.
 */
final class Bodies {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final String FORM = "application/x-www-form-urlencoded";

  private Bodies() {}

  static void forms(byte[] input) throws IOException {
    List<String> found = search(post(FORM, input), input, fields -> fields.form("user"));
    for (String pair : new String(input, UTF_8).split("&", -1)) {
      String[] parts = pair.split("=", 2);
      // URLDecoder would take a sign for a digit.
      if (parts.length == 2 && !pair.replaceAll("%\\p{XDigit}{2}", "").contains("%")) {
        if (URLDecoder.decode(parts[0], UTF_8).equals("user")) {
          assertCounted(URLDecoder.decode(parts[1], UTF_8), found);
        }
      }
    }
  }

  /**
   * The first line is the Content-Type. The application's parameters come from {@link FormParser}.
   */
  static void multipart(byte[] input) throws IOException {
    String type = new String(input, ISO_8859_1).split("\n", 2)[0];
    byte[] body =
        Arrays.copyOfRange(input, Math.min(type.length() + 1, input.length), input.length);
    FakeRequest request = post(type, body);
    List<String> found = search(request, body, fields -> fields.form("user"));
    if (found != null && (FormParser.isMultipart(type) || FormParser.isUrlEncoded(type))) {
      var content = (BufferedBody) request.attribute(BufferedBody.ATTRIBUTE);
      for (String value :
          FormParser.parameters(content, type, UTF_8).getOrDefault("user", List.of())) {
        assertCounted(value, found);
      }
    }
  }

  static void json(byte[] input) throws IOException {
    for (String pointer : List.of("/to/phone", "/a~1b/1")) {
      List<String> found =
          search(post("application/json", input), input, fields -> fields.json(pointer));
      JsonNode value;
      try {
        value = JSON.readTree(input).at(pointer);
      } catch (IOException | NumberFormatException e) {
        return;
      }
      if (value.isTextual() || value.isBoolean() || value.isInt()) {
        assertCounted(value.asText(), found);
      }
    }
  }

  private static FakeRequest post(String type, byte[] body) {
    return new FakeRequest("POST /").body(type, body);
  }

  /** Null if the request is refused. */
  private static List<String> search(
      FakeRequest request, byte[] body, Function<BodyFields, List<String>> field)
      throws IOException {
    try {
      return field.apply(request.fields());
    } catch (BadBodyException e) {
      assertThat(e.status()).isIn(400, 413);
      return null;
    } finally {
      assertThat(request.body().readAllBytes()).isEqualTo(body);
    }
  }

  /** An empty or unreadable value is counted by the address, which the empty text stands for. */
  private static void assertCounted(String value, List<String> found) {
    if (found != null) {
      assertThat(found).contains(value.indexOf('\ufffd') >= 0 ? "" : value);
    }
  }
}
