package dev.weir.servlet.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FormParametersTest {
  @Test
  void fieldsThatAnotherWrapperHasParsedAreToldFromTheQuery() {
    var fields = Map.of("u", List.of("ann"));

    assertThat(FormParameters.areAmong(fields, Map.of("u", new String[] {"ann"}), null)).isTrue();
    assertThat(FormParameters.areAmong(fields, Map.of("u", new String[] {"ann"}), "u=ann"))
        .isFalse();
    assertThat(FormParameters.areAmong(fields, Map.of("u", new String[] {"bob", "ann"}), "u=bob"))
        .isTrue();
  }
}
