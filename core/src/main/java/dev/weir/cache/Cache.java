package dev.weir.cache;

import dev.weir.http.Outcome;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.Caller;
import dev.weir.rule.Rule;
import dev.weir.rule.Settings;
import dev.weir.store.Store;
import dev.weir.store.Time;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An application's cached responses. So far it keeps none. */
public final class Cache {
  /** {@code disguise} turns a text into what the store may see. */
  public Cache(Store store, UnaryOperator<String> disguise, Time time) {}

  /** Goes by these settings and rules from now on. */
  public void use(Settings settings, List<Rule> rules) {}

  /** What a rule that has a cache needs for its requests. */
  public Route route(Rule rule) {
    return new Route();
  }

  /** What must hear of this request's end, if it is a write and any rule has a cache. */
  public @Nullable Consumer<Outcome> afterWrite(Request request) {
    return null;
  }

  public void close() {}

  /** One rule's part. */
  public static final class Route {
    /** Null for a request that can be neither kept nor answered. */
    public @Nullable Visit visit(Caller caller, String client, Store store) {
      return null;
    }
  }

  /** One request under one rule. */
  public static final class Visit {
    /** The answer of the step {@code cache}, or else of {@code shared-cache}. */
    public Optional<Reply> replay(boolean isShared) {
      return Optional.empty();
    }
  }
}
