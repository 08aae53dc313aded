package dev.weir.config;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.Weir;
import dev.weir.testing.Site;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RulesFileTest {
  private static final String CLEAN =
      """
      # für alle
      rules:
        api:
          match: GET /café/*, /b
          limit: 2/min, 9/h
      """;

  @TempDir Path folder;

  private final List<Site> sites = new ArrayList<>();

  @AfterEach
  void close() {
    sites.forEach(site -> site.weir.close());
  }

  private Site site(byte[] content, String... more) throws IOException {
    Path file = Files.write(folder.resolve("weir.yaml"), content);
    var site = new Site(Weir.builder().config(file.toString()), more);
    sites.add(site);
    return site;
  }

  private Site site(String text, String... more) throws IOException {
    return site(text.getBytes(UTF_8), more);
  }

  private static void assertReadsAsClean(Site site) {
    assertThat(site.send(get("/café/x")).headers()).containsEntry("X-RateLimit-Remaining", "1");
    assertThat(site.send(get("/b")).headers()).containsEntry("X-RateLimit-Remaining", "0");
    assertThat(site.send(get("/b")).headers()).containsEntry("Retry-After", "60");
    assertThat(site.send(get("/c")).headers()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsAsWindowsSavesIt(Charset charset) throws IOException {
    assertReadsAsClean(site(("\ufeff" + CLEAN.replace("\n", " \r\n")).getBytes(charset)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rules.api.match: get /café/*,/b,\nrules.api.limit: 2 / Minute, 9 per hour",
        "---\nrules:\n  api:\n    match:\n      - GET   /café/*\n      - '/b'\n    limit: [2/min, 9/h]\n...",
        "rules:\n  api:\n    match: >\n      GET /café/*,\n      /b\n    limit:\u00a02\u00a0per\u00a0minute",
        "{\"rules\": {\"api\": {\"match\": [\"GET /café/*\", \"/b\"], \"limit\": \"2/min\"}}}",
        "rules:\n  base: &base {match: none, limit: 2/min}\n  api:\n    <<: *base\n    match: GET /café/*, /b",
        "trusted-proxies: ${UNSET_HERE:-}\nexempt: []\nrules.api.match: ${UNSET_HERE:-GET /café/*, /b}\nrules.api.limit: ${UNSET_HERE:-2}/min",
      })
  void readsAsPeopleTypeIt(String text) throws IOException {
    assertReadsAsClean(site(text));
  }

  @Test
  void readsAccentsAsMacOsCopiesThemAndIgnoresAnInvisibleSpace() throws IOException {
    assertReadsAsClean(site(CLEAN.replace("é", "e\u0301").replace("/b", "/b\u200b")));
    Site site = site("limit: 9/h\nplan: header:Plan\nplans:\n  gru\u0308n: 0");
    assertThat(site.status(get("/").with("Plan", "grün"))).isEqualTo(429);
  }

  @Test
  void aBrokenEscapeIsNotQuoted() {
    assertThatThrownBy(() -> site("secret: \"a\\Uhunter22\"".getBytes(UTF_8)))
        .hasMessageContainingAll("line 1", "escape sequence")
        .hasMessageNotContaining("hunter");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"rule.a\\nb\": 1", "{\"a\\nb\": 1, \"a\\nb\": 2}"})
  void aKeyCannotBreakTheMessagesLine(String yaml) {
    assertThatThrownBy(() -> site(yaml.getBytes(UTF_8)))
        .hasMessageContaining("a?b")
        .hasMessageNotContaining("\n");
  }

  @Test
  void aStepInAListMayHaveASpaceAfterItsColon() throws IOException {
    assertThat(site("limit: 0\nfallback:\n  - redirect: /busy").status(get("/"))).isEqualTo(307);
  }

  @Test
  void aParameterWinsOverTheFile() throws IOException {
    Site site = site(CLEAN.replace("2/min", "${UNSET_HERE}"), "rules.api.limit: 7/s");
    assertThat(site.send(get("/b")).headers()).containsEntry("X-RateLimit-Limit", "7");
  }

  @Test
  void aParameterWithAnEmptyDefaultLeavesTheFilesValue() throws IOException {
    assertReadsAsClean(
        site(
            CLEAN,
            "rules.api.limit: ${UNSET_HERE:-}",
            "rules.api.match: ${UNSET_HERE:-}, ${NOR_THIS:-}"));
  }

  @Test
  void aListInAPlaceholderCannotWidenACondition() {
    assertThatThrownBy(() -> site("limit: 0\nexempt: ${UNSET_HERE:-/a,/b} ip=10.0.0.0/8"))
        .hasMessageContaining("must give one term");
  }

  @Test
  void anEmptyListOfHeadersIsNone() throws IOException {
    assertThat(site("limit: 1/s\nheaders: []").send(get("/")).headers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          rules:;  a:;    match: /a;    limt: 5/s    | 4 | rules.a.limt: "5/s": unknown setting
          limit: 1/s;by: ip;limit: 2/s               | 3 | duplicate key "limit"
          rules:;  a: {limit: 0};  a: {match: /a}    | 3 | duplicate key "a"
          rules.a.limit: 0;rules:;  a:;    limit: 0  | 4 | duplicate key "rules.a.limit"
          limit: 1/s;match: *.pdf                    | 2 | write "*.pdf"
          limit: 1/s;match: [/a, *.pdf]              | 2 | write "*.pdf"
          limit: 1/s;match: [GET /a/{id}, /b]        | 2 | write "GET /a/{id}"
          limit: 1/s;by: header: X-Key               | 2 | write header:X-Key
          rules:;\ta:                                | 2 | has a tab
          limit: 1/s;---;limit: 2/s                  | 2 | one YAML document
          limit=1/s                                  | 1 | a space after the colon
          rules:;  - name: a                         | 2 | not a list
          rules:;  a:;  limit: 1/s                   | 2 | rules.a
          limit:                                     | 1 | no value
          limit: 0;fallback:;  file: /a              | 3 | fallback
          config: other.yaml                         | 1 | cannot name another
          rules:;  a:;    match: /a;   limit: 1/s    | 4 | check the indentation
          a: &a {b: *a}                              | 1 | nested more than 16
          """)
  void anErrorHasItsLine(String lines, int line, String message) {
    assertThatThrownBy(() -> site(lines.replace(';', '\n')))
        .isInstanceOf(SettingException.class)
        .hasMessageStartingWith(folder.resolve("weir.yaml") + ", line " + line + ": ")
        .hasMessageContaining(message);
  }

  @Test
  void anotherEncodingIsNamedAsTheCause() {
    assertThatThrownBy(() -> site(CLEAN.getBytes(ISO_8859_1)))
        .hasMessageContaining("save it as UTF-8");
  }

  @Test
  void sizeNestingAndAliasesAreBounded() {
    assertThatThrownBy(() -> site("#".repeat((2 << 20) + 1)))
        .hasMessageContaining("larger than 2 MiB");
    assertThatThrownBy(() -> site("a: " + "[".repeat(100_000)))
        .hasMessageContaining("nested more than 16");
    var bomb = new StringBuilder("k0: &k0 {a: 1}\n");
    for (int level = 1; level < 12; level++) {
      String alias = "*k" + (level - 1);
      bomb.append(
          "k%d: &k%d {a: %s , b: %s , c: %s , d: %s }\n"
              .formatted(level, level, alias, alias, alias, alias));
    }
    assertThatThrownBy(() -> site(bomb.toString()))
        .hasMessageContaining("more than 200000 keys and values");
  }

  @Test
  void fiveThousandRulesFit() throws IOException {
    String rules =
        IntStream.range(0, 5000)
            .mapToObj(
                i ->
                    "  r%d:\n    match: GET /api/v1/thing%d/{id}\n    limit: %d/min\n"
                        .formatted(i, i, i + 1))
            .collect(Collectors.joining());
    assertThat(site("rules:\n" + rules).send(get("/api/v1/thing4321/7")).headers())
        .containsEntry("X-RateLimit-Limit", "4322");
  }
}
