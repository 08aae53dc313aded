package dev.weir.http;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RawPathTest {
  @ParameterizedTest
  @CsvSource({
    "//a//b/,          /a/b",
    "/a;x=1/b;y,       /a/b",
    "/%61/a%2fb+c%25,  /a/a%2Fb+c%",
    "/x/..;/%2e/a,     /a",
    "/../../a,         /a",
    "/a%zz,            /a%zz",
    "'',               /",
  })
  void givesOneSpelling(String raw, String path) {
    assertThat(RawPath.canonical(raw)).isEqualTo(path);
  }
}
