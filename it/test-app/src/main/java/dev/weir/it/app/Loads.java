package dev.weir.it.app;

import static java.util.stream.Collectors.joining;

import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.engine.Engine;
import java.lang.reflect.Field;
import java.util.Set;

/** What a Weir's rules are busy with. */
public final class Loads {
  private Loads() {}

  /** As "export 1+2", for one in flight and two waiting. Idle rules are left out. */
  public static String of(Weir weir) {
    return names(weir).stream()
        .sorted()
        .map(name -> name + " " + of(weir.rule(name)))
        .filter(load -> !load.endsWith(" 0+0"))
        .collect(joining(", "));
  }

  private static String of(Limiter rule) {
    return rule.inFlight() + "+" + rule.waiting();
  }

  /** The API lists no rules, and annotations add some that no test names. */
  private static Set<String> names(Weir weir) {
    try {
      Field engine = Weir.class.getDeclaredField("engine");
      engine.setAccessible(true);
      return ((Engine) engine.get(weir)).guards().keySet();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Weir has no engine", e);
    }
  }
}
