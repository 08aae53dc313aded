package dev.weir.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Function;

/** Compares {@code /keyed}, where a rule of 1,000 permits reads the body, with {@code /plain}. */
public final class KeyedRoute {
  private KeyedRoute() {}

  /** Returns what the application read. */
  public static String assertSame(Function<String, Call> call) {
    Response plain = call.apply("/plain").send();
    Response keyed = call.apply("/keyed").send();

    assertThat(keyed.status()).isEqualTo(plain.status());
    assertThat(keyed.body()).isEqualTo(plain.body());
    assertThat(keyed.limit()).isEqualTo(1000);
    return keyed.body();
  }
}
