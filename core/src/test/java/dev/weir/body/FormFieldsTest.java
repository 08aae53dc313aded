package dev.weir.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.weir.testing.FakeRequest;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormFieldsTest {
  private static final String FORM = "application/x-www-form-urlencoded";
  private static final String PARTS = "multipart/form-data; boundary=\"b\"";

  private static List<String> values(String type, String bytes) {
    return new FakeRequest("POST /").body(type, bytes.getBytes(ISO_8859_1)).fields().form("u");
  }

  /** A question mark stands for "perhaps none". */
  private static String shown(List<String> values) {
    return String.join(",", values.stream().map(value -> value.isEmpty() ? "?" : value).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          p=1&u=a+n%6E    | a nn
          %75=ann         | ann
          u=ann&&u=bob=   | ann,bob=
          u&u=ann         | ann,?
          U=ann           | ann,?
          u%5B%5D=ann     | ann,?
          !u=ann          | ann,?
          u=ann&p=%zz     | ann
          u=ann%          | ann%,?
          u=ann&%u0075=b  | ann,?
          u=zo%C3%AB      | zoë,zoÃ«
          u=zo%EB         | zoë,?
          uu=ann          | ''
          """)
  void findsWhatAParserMight(String body, String expected) {
    assertThat(shown(values(FORM, body))).isEqualTo(expected);
  }

  @Test
  void theQueryCountsToo() {
    assertThat(new FakeRequest("POST /?%75=bob").form("u=ann").fields().form("u"))
        .containsExactly("bob", "ann");
  }

  @Test
  void aFormOfAnotherTypeMayOrMayNotBeRead() {
    assertThat(values("text/plain", "u=ann")).containsExactly("ann", "");
  }

  @Test
  void aCharsetAppliesBeforeOrAfterTheEscapes() {
    String ebcdic = FORM + ";charset=IBM037";
    byte[] whole = "p=1&u=ann".getBytes(Charset.forName("IBM037"));

    assertThat(values(ebcdic, "%A4=%81%95%95")).contains("ann");
    assertThat(values(ebcdic, new String(whole, ISO_8859_1))).contains("ann");
  }

  @Test
  void whateverUrlDecoderFindsIsFound() {
    var random = new Random(7);
    String[] pieces = "u= u= &u= &%75= & = a + %41 %C3%AB ë %+1 %-0 %４１ %26 %".split(" ", -1);
    int compared = 0;
    for (int i = 0; i < 5_000; i++) {
      var body = new StringBuilder();
      random.ints(6, 0, pieces.length).forEach(piece -> body.append(pieces[piece]));
      List<String> values = new FakeRequest("POST /").form(body.toString()).fields().form("u");
      for (String pair : body.toString().split("&", -1)) {
        String[] field = pair.split("=", 2);
        try {
          if (field.length == 2 && URLDecoder.decode(field[0], UTF_8).equals("u")) {
            String seen = URLDecoder.decode(field[1], UTF_8);
            assertThat(values).as("%s", body).contains(seen.contains("\uFFFD") ? "" : seen);
            compared++;
          }
        } catch (IllegalArgumentException e) {
          // The application gets nothing from this pair.
        }
      }
    }
    assertThat(compared).isGreaterThan(2_000);
  }

  /** A tilde stands for a line's end, and "D" for the start of a Content-Disposition. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --b~D name="u"~~ann~--b~D name=p~~&u=bob&~--b--~                | ann
          preamble~--b ~D~ NAME = u~~ann~--b--                            | ann
          --b~D filename="; name=u"; name=p~~bob~--b~D name=u~~ann~--b--  | ann
          --b~D name=u; filename=f~~ann~--b~D name=u~~bob~--b--           | ann,bob
          --b~D name=u~~~--b--                                            | ?
          --b~D name=u~~ann                                               | ann,?
          --b~D name=p; name=u~~ann~--b--                                 | ann,?
          --b~D name="\\u"~~ann~--b--                                     | ann,?
          --b~D name=u~~ann~--b~D name=p; name*=UTF-8''u~~bob~--b--       | ann,?
          --b~D name=u~~ann~--b--~--b~D name=u~~bob~--b--                 | ann,bob,?
          --b~D name=u~Content-Transfer-Encoding: BASE64~~YW5u~--b--      | YW5u,ann,?
          --b~D name=u~Content-Transfer-Encoding: quoted-printable~~=61n~--b-- | =61n,an,?
          --b~D name=u~Content-Type: a/b; charset=IBM037~~K~--b--         | K,.
          --b~D name=_charset_~~IBM037~--b~D name=u~~K~--b--              | K,.
          """)
  void findsParts(String body, String expected) {
    assertThat(shown(values(PARTS, parts(body)))).isEqualTo(expected);
  }

  private static String parts(String body) {
    return body.replace("~D", "~Content-Disposition: form-data;").replace("~", "\r\n");
  }

  @Test
  void bareLineFeedsAreReadWithDoubt() {
    assertThat(values(PARTS, parts("--b~D name=u~~ann~--b--").replace("\r", "")))
        .containsExactly("ann", "");
  }

  @Test
  void theApplicationIsGivenNoPartThatWasNotFound() {
    var random = new Random(7);
    String[] pieces =
        "~--b~D name=u~~|~--b~D name=u~~|~--b|--b|--|~|\n|\r|~D name=u|a|b".split("\\|", -1);
    int compared = 0;
    for (int i = 0; i < 5_000; i++) {
      var text = new StringBuilder();
      random.ints(7, 0, pieces.length).forEach(piece -> text.append(pieces[piece]));
      var request = new FakeRequest("POST /").body(PARTS, parts(text + "~--b--").getBytes(UTF_8));
      List<String> values = request.fields().form("u");
      var content = (BufferedBody) request.attribute(BufferedBody.ATTRIBUTE);
      for (String value :
          FormParser.parameters(content, PARTS, UTF_8).getOrDefault("u", List.of())) {
        assertThat(values).as("%s", text).contains(value);
        compared++;
      }
    }
    assertThat(compared).isGreaterThan(2_000);
  }

  @Test
  void aFileHasItsNameAndBytes() throws IOException {
    String body = parts("--b~D name=f; filename=x; filename*=UTF-8''%C3%AB+.txt~~1~2~--b--");
    var request = new FakeRequest("POST /").body(PARTS, body.getBytes(UTF_8));
    request.fields().form("u");

    FormPart file =
        FormParser.parts((BufferedBody) request.attribute(BufferedBody.ATTRIBUTE), PARTS, UTF_8)
            .get(0);

    assertThat(file.fileName()).isEqualTo("ë+.txt");
    assertThat(file.open()).hasContent("1\r\n2");
  }

  @Test
  void fieldsPartsAndCharsetsAreLimited() {
    String part = "--b~D name=u~~ann~";

    assertThat(values(FORM, "u=ann&".repeat(UrlEncoded.MAX_FIELDS))).containsExactly("ann");
    assertThat(values(PARTS, parts(part.repeat(Multipart.MAX_PARTS) + "--b--")))
        .containsExactly("ann");
    assertRefused(413, FORM, "u=ann&".repeat(UrlEncoded.MAX_FIELDS + 1));
    assertRefused(413, PARTS, parts(part.repeat(Multipart.MAX_PARTS + 1) + "--b--"));
    assertRefused(400, FORM + ";charset=a;charset=b;charset=c", "u=ann");
  }

  private static void assertRefused(int status, String type, String body) {
    assertThatExceptionOfType(BadBodyException.class)
        .isThrownBy(() -> values(type, body))
        .matches(e -> e.status() == status);
  }
}
