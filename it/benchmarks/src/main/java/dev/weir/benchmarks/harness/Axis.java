package dev.weir.benchmarks.harness;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Something that a suite varies. Its name is also the option that picks some of its values. */
public record Axis(String name, List<String> values) {
  public Axis(String name, String... values) {
    this(name, List.of(values));
  }

  /** The words for an enum's constants: {@code WEIR_WINDOW} is {@code weir-window}. */
  public static List<String> words(Enum<?>... constants) {
    return Stream.of(constants).map(Axis::word).toList();
  }

  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The constant that one of {@link #words} stands for. */
  public static <E extends Enum<E>> E constant(Class<E> type, String word) {
    return Enum.valueOf(type, word.toUpperCase(Locale.ROOT).replace('-', '_'));
  }
}
