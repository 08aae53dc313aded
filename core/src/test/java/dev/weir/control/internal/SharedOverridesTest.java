package dev.weir.control.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.control.Change;
import dev.weir.control.Control;
import org.junit.jupiter.api.Test;

class SharedOverridesTest {
  private static Change stored(String key, String value, String who) {
    return SharedOverrides.decode(
        key, (value + "\n" + who + "\n2030-01-01T00:00:00Z\n").getBytes(UTF_8));
  }

  @Test
  void onlyDegradeThrowsTheMasterSwitch() {
    assertThat(stored(Control.MASTER_SWITCH, "degrade", "ann")).isNotNull();
    assertThat(stored(Control.MASTER_SWITCH, "off", "ann")).isNull();
  }

  @Test
  void aStoredOverrideCannotForgeALogLine() {
    assertThat(stored("rules.api.limit", "1/s", "ann\rWARNING forged")).isNull();
    assertThat(stored("rules.api.limit", "1/s\rWARNING forged", "ann")).isNull();
    assertThat(stored("rules.api\nWARNING forged.limit", "1/s", "ann")).isNull();
  }
}
