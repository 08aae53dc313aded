package dev.weir;

import dev.weir.config.Configuration;
import dev.weir.config.Resources;
import dev.weir.config.Setting;
import dev.weir.engine.Gate;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Internal: how a front end gets at a {@link Weir}. */
public final class FrontEnds {
  private FrontEnds() {}

  /** Builds an application's Weir, knowing all front ends that are declared so far. */
  public static Weir build(
      Resources resources,
      List<Setting> parameters,
      Map<String, List<Setting>> frontEnds,
      @Nullable InstantSource clock) {
    return new Weir(
        new Configuration(resources, parameters, frontEnds, Map.of(), List.of()), null, clock);
  }

  /** The gate of a front end, whose parameters are taken in if they are new. */
  public static Gate join(Weir weir, String name, List<Setting> parameters) {
    return weir.join(name, parameters);
  }
}
