package dev.weir.spi;

import dev.weir.http.Request;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a front end tells Weir of itself when it starts. It needs only a name:
 *
 * <pre>{@code
 * var handler = weir.handler(FrontEnd.named("http"));
 * }</pre>
 *
 * <p>It may add settings of its own. If it describes its application too, Weir stops the start for
 * a rule that cannot work there, such as one whose paths lead to no front end.
 *
 * @param name tells the front ends of one Weir apart, and names the rule that its parameters make
 * @param parameters its own settings, as a filter's init-params are
 * @param application where it runs; null leaves the rules unchecked
 * @param receives for the {@link #provider}, whether a request that a filter sees will come to it
 */
public record FrontEnd(
    String name,
    List<Parameter> parameters,
    @Nullable Application application,
    @Nullable Predicate<Request> receives) {

  /** The name of the {@link #provider}. */
  public static final String PROVIDER = "JAX-RS provider";

  public FrontEnd {
    parameters = List.copyOf(parameters);
  }

  /** A front end that sees requests on their way in, as a filter does. */
  public static FrontEnd named(String name) {
    return new FrontEnd(name, List.of(), null, null);
  }

  /**
   * The front end inside the application's framework, which sees annotations and the signed-in
   * user. Filters leave it the rules that read who the caller is, for the requests that it
   * receives.
   */
  public static FrontEnd provider(Predicate<Request> receives) {
    return new FrontEnd(PROVIDER, List.of(), null, receives);
  }

  /** This front end with these settings of its own. */
  public FrontEnd with(List<Parameter> parameters) {
    return new FrontEnd(name, parameters, application, receives);
  }

  /** This front end in that application. */
  public FrontEnd in(@Nullable Application application) {
    return new FrontEnd(name, parameters, application, receives);
  }

  /**
   * One setting as it was written.
   *
   * @param place where that was, for error messages: {@code init-param of filter "weir"}
   */
  public record Parameter(String key, String value, String place) {
    /** What Weir's keys begin with where they stand among an application's own. */
    public static final String PREFIX = "weir.";

    /**
     * The entries that begin with {@link #PREFIX}, in order and without it.
     *
     * @param kind what an error message calls such an entry, as {@code context-param}
     */
    public static List<Parameter> prefixedIn(Map<String, String> entries, String kind) {
      return entries.entrySet().stream()
          .filter(entry -> entry.getKey().startsWith(PREFIX))
          .sorted(Map.Entry.comparingByKey())
          .map(
              entry ->
                  new Parameter(
                      entry.getKey().substring(PREFIX.length()),
                      entry.getValue(),
                      kind + " " + entry.getKey()))
          .toList();
    }
  }

  /** Finds the application's own files, for settings that name one. */
  @FunctionalInterface
  public interface Resources {
    /** Takes a path such as {@code /WEB-INF/weir.yaml}. Only a {@code file:} URL is reloaded. */
    @Nullable URL find(String path) throws MalformedURLException;
  }

  /**
   * The paths that lead to a front end.
   *
   * @param pattern {@code /exact}, {@code /prefix/*} or {@code *.extension}
   * @param seesForwards whether a request that the application forwards there comes to it too
   */
  public record Mapping(String pattern, boolean seesForwards) {
    /** Stands for mappings that are not known. */
    public static final List<Mapping> ALL = List.of(new Mapping("/*", true));
  }

  /**
   * One mapping of a filter or servlet that requests may come to.
   *
   * @param name that of the filter or servlet
   * @param pattern as in a {@link Mapping}
   */
  public record ChainLink(Kind kind, String name, String pattern) {
    /** What the filter or servlet does to a rule that waits until the caller is known. */
    public enum Kind {
      /** Postpones it. */
      WEIR_FILTER,
      /** A security framework, which must have run before it is decided. */
      SIGN_IN_FILTER,
      /** Decides it. */
      LAST_FILTER,
      /** A JAX-RS runtime, which answers, and decides it if the provider is there. */
      REST_FILTER,
      /** A framework that answers from a filter, and so keeps the request from those behind it. */
      ANSWERING_FILTER,
      /** As {@link #REST_FILTER}. */
      REST_SERVLET,
      /** Any other servlet, which answers. */
      SERVLET
    }
  }

  /**
   * What is known of an application. The defaults suit a plain server that shows Weir every
   * request. Weir asks again at each reload, so the answers must not change.
   */
  public interface Application {
    /** Where it is deployed, as {@code /shop}; empty at the root. */
    default String contextPath() {
      return "";
    }

    /** Whether the mappings are sure. If not, a rule that they do not reach is only warned of. */
    default boolean hasSureMappings() {
      return false;
    }

    /** Whether the server tells a client's address. */
    default boolean knowsAddresses() {
      return true;
    }

    /** The mappings of Weir's filters by their names. A filter that is not here sees all paths. */
    default Map<String, List<Mapping>> filters() {
      return Map.of();
    }

    /** The mappings of filters that may call one of Weir's that has yet to start. */
    default List<Mapping> otherFilters() {
      return List.of();
    }

    /**
     * The filters in the order in which they run, then the servlets in the order in which they are
     * chosen. If it is empty, Weir trusts the front end to resume the rules that it postpones.
     */
    default List<ChainLink> chain() {
      return List.of();
    }

    /** The paths that lead to the provider; at least one. */
    default List<Mapping> providerMappings() {
      return List.of(new Mapping("/*", false));
    }

    /** The patterns of Weir's console, to which no rule applies. */
    default List<String> consolePatterns() {
      return List.of();
    }

    /** The server's own login, as {@code FORM} or {@code BASIC}; else an empty text. */
    default String login() {
      return "";
    }

    /** Null unless the front end handles WebSocket handshakes. */
    default @Nullable WebSockets webSockets() {
      return null;
    }
  }

  /**
   * An application's WebSocket endpoints.
   *
   * @param areSupported whether the server has started Jakarta WebSocket for the application
   * @param endpoints by their paths, whether the endpoints so far have Weir's configurator
   */
  public record WebSockets(boolean areSupported, Map<String, Boolean> endpoints) {}

  /**
   * Where the provider reports the rules that annotations apply. Each method throws an {@link
   * IllegalArgumentException} for a mistake, with its place.
   */
  public interface AnnotatedRules {
    /**
     * Adds a rule that matches no request by itself, unless the settings have one of this name.
     *
     * @return the rule's name, which is shortened if it is long
     */
    String declare(String name, List<Parameter> settings);

    /** Checks that the settings have these rules, and keeps a reload from taking them away. */
    void refer(List<String> names, String place);

    /** Says that all annotations are read, and fails for a rule that nothing applies. */
    void complete();
  }
}
