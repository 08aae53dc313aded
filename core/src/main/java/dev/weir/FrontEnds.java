package dev.weir;

import dev.weir.config.Setting;
import dev.weir.config.WebApplication;
import dev.weir.engine.HttpHandler;
import dev.weir.http.Request;
import java.util.List;
import java.util.function.Predicate;

/** Internal: how a front end gets at a {@link Weir}. */
public final class FrontEnds {
  private FrontEnds() {}

  /** The gate of a filter, whose parameters are taken in if they are new. */
  public static HttpHandler join(Weir weir, String name, List<Setting> parameters) {
    return weir.setup.join(name, parameters);
  }

  /**
   * The gate of the JAX-RS provider. From now on, filters leave it the rules that read an identity.
   *
   * @param isOnItsWay whether a request that a filter sees will come to the provider
   */
  public static HttpHandler joinProvider(
      Weir weir, List<Setting> properties, Predicate<Request> isOnItsWay) {
    return weir.setup.joinProvider(properties, isOnItsWay);
  }

  /** Has the rules held against this application, from the next front end that joins. */
  public static void runIn(Weir weir, WebApplication application) {
    weir.setup.runIn(application);
  }

  /** Says that the provider has read its annotations, and fails for a rule that nothing applies. */
  public static void providerStarted(Weir weir) {
    weir.setup.providerStarted();
  }

  /** Adds a rule for handlers to name, unless the settings have one so named. Returns the name. */
  public static String declare(Weir weir, String name, List<Setting> settings) {
    return weir.setup.declare(name, settings);
  }

  /** Returns the names, once it is sure that a handler may use these rules of the settings. */
  public static List<String> refer(Weir weir, List<String> names, String place) {
    weir.setup.refer(names, place);
    return names;
  }
}
