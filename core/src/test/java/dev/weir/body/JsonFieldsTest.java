package dev.weir.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.testing.FakeRequest;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonFieldsTest {
  private static final List<String> CHARSETS =
      List.of("UTF-8", "UTF-8", "UTF-8", "UTF-16BE", "UTF-16LE", "UTF-32BE", "UTF-32LE");

  private static List<String> values(String type, byte[] body, String pointer) {
    return new FakeRequest("POST /").body(type, body).fields().json(pointer);
  }

  private static List<String> values(String body, String pointer) {
    return values("application/json", body.getBytes(UTF_8), pointer);
  }

  /** A question mark stands for "perhaps none". */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          /u      | {"u":"ann","p":{"u":"bob"}}        | ann
          /u      | {"\\u0075":"\\u0061nn"}            | ann
          /u      | {"u":"ann","u":"bob"}              | ann bob
          /u      | {"U":"ann"}                        | ann ?
          /u      | {"u":["ann"]}                      | ann
          /u      | [{"u":"ann"},{"u":"bob"}]          | ann bob
          /u      | {"u":true}                         | true
          /u      | {"u":-12345678901234567890}        | -12345678901234567890
          /u      | {"u":0.79e1}                       | 0.79e1 7 ?
          /u      | {"u":1e999999999}                  | 1e999999999 ?
          /u      | {"u":1e-999999999}                 | 1e-999999999 0 ?
          /u      | {"u":"ann","u":null}               | ann ?
          /u      | {"u":{"u":"ann"}}                  | ?
          /u      | {"u":"ann"} and more               | ann ?
          /u      | {"u":"ann"}{"u":"bob"}             | ann bob ?
          /u      | {"u":"ann",                        | ann ?
          /u      | {/* c */ p:NaN, u:'ann'}           | ann ?
          /u      | {"p":"\\q","u":"\\u00Ķ1nn"}        | ann ?
          /u      | {"p":"ann"}                        | ``
          /u      | u=ann                              | ``
          /a/1/u  | {"a":[{"u":"ann"},{"u":"bob"}]}    | bob
          /a/0/u  | {"a":{"u":"ann"}}                  | ann
          /a/0    | {"a":"ann"}                        | ann
          /a/0    | {"a":{"0":"ann"}}                  | ann
          /a~1~01 | {"a/~1":"ann"}                     | ann
          /       | {"":"ann"}                         | ann
          ``      | "ann"                              | ann
          """)
  void findsWhatABinderMight(String pointer, String body, String expected) {
    var shown = values(body, pointer).stream().map(value -> value.isEmpty() ? "?" : value).toList();

    assertThat(String.join(" ", shown)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16BE", "UTF-16LE", "UTF-32BE", "UTF-32LE"})
  void unicodeNeedsNoLabel(String charset) {
    for (String mark : List.of("", "\uFEFF")) {
      byte[] body = (mark + "{\"u\":\"ann\"}").getBytes(Charset.forName(charset));

      assertThat(values("text/plain", body, "/u")).containsExactly("ann");
    }
  }

  @Test
  void theApplicationMayBelieveTheCharsetOrNot() {
    String body = "{\"u\":\"zoë\"}";

    assertThat(values("a/b; charset=IBM037", body.getBytes(Charset.forName("IBM037")), "/u"))
        .containsExactly("zoë");
    assertThat(values("a/b; charset=UTF-16", body.getBytes(UTF_8), "/u"))
        .containsExactly("zoë", "zoÃ«");
    assertThat(values("a/b; charset=none", body.getBytes(ISO_8859_1), "/u"))
        .containsExactly("zoë", "");
  }

  @Test
  void overlongUtf8IsRead() {
    byte[] body = "{\"u\":\"bob\",\"\u00C1\u00B5\":\"\u00E0\u0081\u00A1nn\"}".getBytes(ISO_8859_1);

    assertThat(values("application/json", body, "/u")).contains("bob", "ann");
  }

  @Test
  void depthIsLimitedAlsoOffThePointersWay() {
    String deepest = "[".repeat(JsonSearch.MAX_DEPTH - 1) + "]".repeat(JsonSearch.MAX_DEPTH - 1);

    assertThat(values("{\"p\":" + deepest + ",\"u\":\"ann\"}", "/u")).containsExactly("ann");
    assertThatExceptionOfType(BadBodyException.class)
        .isThrownBy(() -> values("{\"p\":[" + deepest + "],\"u\":\"ann\"}", "/u"))
        .matches(e -> e.status() == 413);
  }

  @Test
  void whateverJacksonFindsIsFound() {
    var random = new Random(7);
    var jackson = new ObjectMapper();
    int compared = 0;
    for (int i = 0; i < 20_000; i++) {
      String text = object(random, 0) + pick(random, "", "", " ", "]x", "{}");
      byte[] body = text.getBytes(Charset.forName(CHARSETS.get(random.nextInt(CHARSETS.size()))));
      if (random.nextInt(3) == 0) {
        body[random.nextInt(body.length)] = (byte) random.nextInt(256);
      }
      String pointer = pick(random, "/u", "/u", "/u/é", "/é/0", "/u/1/u");
      List<String> values = values("application/json", body, pointer);
      JsonNode node;
      try {
        node = jackson.readTree(body).at(pointer);
      } catch (IOException e) {
        continue;
      }
      if (node.isTextual() || node.isBoolean() || node.isNumber()) {
        String seen = node.isNumber() ? node.bigIntegerValue().toString() : node.asText();
        assertThat(values)
            .as("%s in %s, sent as %s", pointer, text, HexFormat.of().formatHex(body))
            .contains(seen.contains("\uFFFD") ? "" : seen);
        compared++;
      }
    }
    assertThat(compared).isGreaterThan(2_000);
  }

  private static String object(Random random, int depth) {
    var members = new StringJoiner(pick(random, ",", " ,\n"), "{", "}");
    for (int i = random.nextInt(5); i > 0; i--) {
      String name = pick(random, "u", "u", "\\u0075", "é", "\\u00E9", "U", "0");
      members.add('"' + name + "\":" + value(random, depth + 1));
    }
    return members.toString();
  }

  private static String value(Random random, int depth) {
    return switch (random.nextInt(depth < 4 ? 6 : 4)) {
      case 0 -> pick(random, "true", "null", "-0", "17", "1.7e1", "17.50", "98765432109876543210");
      case 4 -> object(random, depth);
      case 5 -> "[" + value(random, depth + 1) + "," + value(random, depth + 1) + "]";
      default ->
          '"'
              + pick(random, "a", "ë", "😀", "\\\"", "\\ud83d\\ude00", "}")
              + random.nextInt(99)
              + '"';
    };
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
