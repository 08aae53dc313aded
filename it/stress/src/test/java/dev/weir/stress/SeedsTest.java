package dev.weir.stress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the targets in working order between runs of the fuzzer. */
class SeedsTest {
  static Set<String> targets() {
    return Fuzz.TARGETS.keySet();
  }

  @ParameterizedTest
  @MethodSource("targets")
  void eachSeedPasses(String target) throws Exception {
    List<String> seeds = Files.readAllLines(Path.of("seeds", target));

    assertThat(seeds).isNotEmpty();
    for (String seed : seeds) {
      Fuzz.TARGETS.get(target).check(seed.translateEscapes().getBytes(UTF_8));
    }
  }
}
