package dev.weir.servlet.support;

import dev.weir.Weir;
import dev.weir.spi.FrontEnd;
import dev.weir.spi.FrontEnd.Parameter;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a web application's one Weir in its context's attributes, where all its front ends find it.
 * The first to start builds it, from the context-params and the application's files. This object
 * has no state of its own, so each front end makes one.
 */
public final class ServletDeployment {
  /** The attribute whose {@link InstantSource}, if there is one, replaces the system's clock. */
  public static final String CLOCK = "dev.weir.clock";

  private static final String WEIR = Weir.class.getName();

  /** Holds the Weir too if it was built here, and so is to be closed here. */
  private static final String OWNED = WEIR + ".owned";

  private static final String STARTED = WEIR + ".startedFilters";

  private record StartedFilters(Map<String, Runnable> checks) {}

  private final ServletContext context;

  public ServletDeployment(ServletContext context) {
    this.context = context;
  }

  public boolean hasWeir() {
    return context.getAttribute(WEIR) != null;
  }

  /** The application's Weir. If it has none yet, one is built that knows these front ends. */
  public Weir weir(Supplier<List<FrontEnd>> frontEnds) {
    synchronized (ServletDeployment.class) {
      if (context.getAttribute(WEIR) instanceof Weir weir) {
        return weir;
      }
      if (ClassCopies.isReplacedInApplication(Weir.class)) {
        throw new IllegalArgumentException(
            "Some of its jars are the container's, and some the application's. Put all that the"
                + " application uses in WEB-INF/lib.");
      }
      Weir.Builder builder = Weir.builder().set(contextParameters()).resources(this::find);
      frontEnds.get().forEach(builder::frontEnd);
      Object clock = context.getAttribute(CLOCK);
      Weir weir = (clock == null ? builder : builder.clock((InstantSource) clock)).build();
      context.setAttribute(WEIR, weir);
      context.setAttribute(OWNED, weir);
      return weir;
    }
  }

  private List<Parameter> contextParameters() {
    Map<String, String> all = new HashMap<>();
    Collections.list(context.getInitParameterNames())
        .forEach(name -> all.put(name, context.getInitParameter(name)));
    return Parameter.prefixedIn(all, "context-param");
  }

  /** Prefers the file on disk, which can be reloaded. Payara's URLs do not say where that lies. */
  private @Nullable URL find(String path) throws MalformedURLException {
    URL url = context.getResource(path);
    String real =
        url == null || url.getProtocol().equals("file") ? null : context.getRealPath(path);
    return real != null && new File(real).exists() ? new File(real).toURI().toURL() : url;
  }

  /** Makes a Weir that Java code has built the application's, unless that has one. Returns it. */
  public Weir adopt(Weir weir) {
    synchronized (ServletDeployment.class) {
      if (!hasWeir()) {
        context.setAttribute(WEIR, weir);
      }
    }
    return weir;
  }

  /** The application as it is now, or null where the container does not tell. */
  public FrontEnd.@Nullable Application describe(FrontEnd.@Nullable WebSockets webSockets) {
    try {
      return ServletApplication.of(context, webSockets, haveAllFiltersStarted());
    } catch (UnsupportedOperationException e) {
      return null; // The container hides its registrations from a listener that was added in code.
    }
  }

  /**
   * Notes that a WeirFilter has started. Once all have, each one's check runs, since only then is
   * it known which rules they decide.
   */
  public void filterStarted(String name, Runnable check) {
    var checks = new HashMap<>(startedFilters());
    checks.put(name, check);
    context.setAttribute(STARTED, new StartedFilters(checks));
    if (haveAllFiltersStarted()) {
      checks.values().forEach(Runnable::run);
    }
  }

  private Map<String, Runnable> startedFilters() {
    return context.getAttribute(STARTED) instanceof StartedFilters all ? all.checks : Map.of();
  }

  private boolean haveAllFiltersStarted() {
    Map<String, Runnable> started = startedFilters();
    return !started.isEmpty()
        && context.getFilterRegistrations().values().stream()
            .filter(FilterOrder::isWeirFilter)
            .allMatch(filter -> started.containsKey(filter.getName()));
  }

  /**
   * Whether dispatches of this type come to a LastFilter; true where the container does not tell.
   */
  public boolean hasLastFilterFor(DispatcherType type) {
    ContainerSettings container = ContainerSettings.of(context);
    return container == null
        || container.mappings().stream()
            .anyMatch(
                m ->
                    m.isFor(type)
                        && FilterOrder.isLastFilter(context.getFilterRegistration(m.filter())));
  }

  /**
   * The console keeps rules off its paths when it starts, which must be before a rule can refuse
   * its first request. An embedded server, as Spring Boot's, does not run its own initializer.
   */
  public void startConsoleEarly() {
    for (ServletRegistration servlet : context.getServletRegistrations().values()) {
      if (isConsole(servlet) && servlet instanceof ServletRegistration.Dynamic changeable) {
        changeable.setLoadOnStartup(1);
      }
    }
  }

  static boolean isConsole(ServletRegistration servlet) {
    return String.valueOf(servlet.getClassName()).startsWith("dev.weir.console.");
  }

  /**
   * Refuses the application's waiting requests while they can still be answered. Call it on the
   * thread that stops the application.
   */
  public void dismissWaiters() {
    Weir.dismissWaiters(Thread.currentThread().getContextClassLoader());
  }

  /** Closes the Weir if it was built here. It stays in place, so that none is built again. */
  public void close() {
    context.removeAttribute(STARTED);
    dismissWaiters();
    if (context.getAttribute(OWNED) instanceof Weir weir) {
      weir.close();
    }
  }
}
