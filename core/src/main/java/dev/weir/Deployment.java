package dev.weir;

import dev.weir.config.Configuration;
import dev.weir.config.Resources;
import dev.weir.config.Setting;
import dev.weir.config.WebApplication;
import dev.weir.rule.internal.Settings;
import dev.weir.wait.Waiter;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Internal: keeps an application's one Weir in its attributes, where all front ends find it. */
public final class Deployment {
  /** The attribute whose {@link InstantSource}, if there is one, replaces the system's clock. */
  public static final String CLOCK = "dev.weir.clock";

  private static final String WEIR = Weir.class.getName();
  private static final String OWNED = WEIR + ".owned";
  private static final String STANDALONE = WEIR + ".standalone";
  private static final String PREFIX = "weir.";

  private final Function<String, @Nullable Object> attributes;
  private final BiConsumer<String, Object> setAttribute;
  private final Map<String, String> parameters = new HashMap<>();
  private final Resources.Web web;
  private final Supplier<@Nullable WebApplication> application;

  /** Takes the parts of a servlet context. */
  public Deployment(
      Function<String, @Nullable Object> attributes,
      BiConsumer<String, Object> setAttribute,
      Collection<String> parameterNames,
      UnaryOperator<String> parameterValues,
      Resources.Web web,
      Supplier<@Nullable WebApplication> application) {
    this.application = application;
    this.attributes = attributes;
    this.setAttribute = setAttribute;
    this.web = web;
    parameterNames.forEach(name -> parameters.put(name, parameterValues.apply(name)));
  }

  /** An application outside a servlet container. */
  public static Deployment standalone() {
    Map<String, Object> attributes = new HashMap<>(Map.of(STANDALONE, true));
    return new Deployment(
        attributes::get, attributes::put, List.of(), name -> name, path -> null, () -> null);
  }

  /** Whether this class is the container's, and the application that is starting has its own. */
  public static boolean isReplacedInApplication(Class<?> type) {
    ClassLoader seen;
    try {
      ClassLoader application = Thread.currentThread().getContextClassLoader();
      seen = Class.forName(type.getName(), false, application).getClassLoader();
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
    // A pool's thread may have a loader above this class's, whose copy replaces nothing.
    for (ClassLoader own = type.getClassLoader(); own != null; own = own.getParent()) {
      if (own.equals(seen)) {
        return false;
      }
    }
    return true;
  }

  public boolean hasWeir() {
    return attributes.apply(WEIR) != null;
  }

  /** The application's Weir. If it has none yet, one is built that knows these front ends. */
  public Weir weir(Supplier<Map<String, List<Setting>>> frontEnds) {
    synchronized (Deployment.class) {
      if (attributes.apply(WEIR) instanceof Weir weir) {
        return weir;
      }
      if (isReplacedInApplication(Weir.class)) {
        throw new IllegalArgumentException(
            "Some of its jars are the container's, and some the application's. Put all that the"
                + " application uses in WEB-INF/lib.");
      }
      List<Setting> shared = settings(parameters, "context-param ");
      var configuration =
          new Configuration(new Resources(web), shared, frontEnds.get(), Map.of(), List.of(), null);
      var weir = new Weir(configuration, null, (InstantSource) attributes.apply(CLOCK));
      setAttribute.accept(WEIR, weir);
      setAttribute.accept(OWNED, weir);
      return weir;
    }
  }

  public Weir weirForProvider(List<Setting> properties) {
    return describeTo(weir(() -> Map.of(Settings.PROVIDER, properties)));
  }

  /** Lets a Weir hold its rules against the application as it is now, and returns it. */
  public Weir describeTo(Weir weir) {
    try {
      WebApplication found = application.get();
      if (found != null) {
        FrontEnds.runIn(weir, found);
      }
    } catch (UnsupportedOperationException e) {
      // The container hides its registrations from a listener that was added in code.
    }
    return weir;
  }

  /** Weir's settings among a JAX-RS application's properties, less copies of context-params. */
  public List<Setting> properties(Map<String, ?> properties) {
    Map<String, String> own = new HashMap<>();
    properties.forEach(
        (name, value) -> {
          if (name.startsWith(PREFIX) && value != null && !value.equals(parameters.get(name))) {
            own.put(name, text(value));
          }
        });
    return settings(own, "property ");
  }

  private static String text(Object value) {
    if (value instanceof Object[] items) {
      return text(List.of(items));
    }
    return value instanceof Collection<?> items
        ? String.join(",", items.stream().map(String::valueOf).toList())
        : value.toString();
  }

  private static List<Setting> settings(Map<String, String> values, String kind) {
    return values.entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(PREFIX))
        .sorted(Map.Entry.comparingByKey())
        .map(
            entry ->
                Setting.of(
                    entry.getKey().substring(PREFIX.length()),
                    entry.getValue(),
                    kind + entry.getKey()))
        .toList();
  }

  /** Makes a Weir that Java code has built the application's, unless that has one. */
  public Weir adopt(Weir weir) {
    synchronized (Deployment.class) {
      if (attributes.apply(WEIR) == null) {
        setAttribute.accept(WEIR, weir);
      }
    }
    return describeTo(weir);
  }

  /**
   * Refuses the web application's waiting requests, at whatever Weir, while they can still be
   * answered. It is called by the thread that stops the application, and closes nothing.
   */
  public void dismissWaiters() {
    if (attributes.apply(STANDALONE) == null) {
      Waiter.dismiss(Thread.currentThread().getContextClassLoader());
    }
  }

  /** Closes the Weir if it was built here. It stays in place, so that none is built again. */
  public void close() {
    dismissWaiters();
    if (attributes.apply(OWNED) instanceof Weir weir) {
      weir.close();
    }
  }
}
