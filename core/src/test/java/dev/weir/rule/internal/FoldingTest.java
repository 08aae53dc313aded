package dev.weir.rule.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FoldingTest {
  @ParameterizedTest
  @ValueSource(strings = {" ", "\0", "\u00a0", "\u3000", "\u2028\t"})
  void noPaddingMakesANameTooLongToFold(String padding) {
    String much = padding.repeat(1000);

    assertThat(Folding.fold(much + "\uff21\u1e9e" + much)).isEqualTo("ass");
  }

  /** Each of these would grow or be reordered, which is the slow part. */
  @ParameterizedTest
  @ValueSource(strings = {"\u00df", "\ufdfa", "\u0301\u0316"})
  void aLongValueOnlyLosesItsCapitals(String slow) {
    String rest = slow.repeat(1000);

    assertThat(Folding.fold("A" + rest)).isEqualTo("a" + rest);
  }

  @Test
  void aBodyCannotHaveManySpellingsOfOneNameFolded() {
    var site = new Site("by: form:user", "limit: 5/h");
    String form =
        IntStream.range(0, 17)
            .mapToObj(spaces -> "user=ann" + "+".repeat(spaces))
            .collect(Collectors.joining("&"));

    assertThat(site.status(new FakeRequest("POST /").form(form))).isEqualTo(400);
  }
}
