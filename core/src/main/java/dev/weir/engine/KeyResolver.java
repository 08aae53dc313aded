package dev.weir.engine;

import dev.weir.address.Proxies;
import dev.weir.body.BadBodyException;
import dev.weir.breaker.Sender;
import dev.weir.rate.Keys;
import dev.weir.rule.Limit;
import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.CompiledSource;
import dev.weir.rule.internal.RuleDefinition;
import dev.weir.spi.ThrottledLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Works out the key that a rule counts a request or a Java caller under, what an operator may see
 * of that key, and the cost. The key is called the <i>client</i> everywhere else.
 */
final class KeyResolver {
  /** Each value that a body gives a key is counted, so a body with more is refused. */
  private static final int MOST_CLIENTS = 8;

  private static final int LONGEST_LABEL = 100;

  final boolean readsBody;

  private final RuleDefinition rule;
  private final CompiledSource[] by;
  private final Proxies proxies;
  private final Services services;
  private final UnaryOperator<String> storeKey;
  private final boolean isByClient;
  private final boolean canBeMadeUp;

  /** Whether a Java caller's key may be a value that requests give too. */
  private final boolean sharesKeys;

  /** Set where all callers are one, or where the rule keeps nothing for each. */
  private final @Nullable String everyone;

  private final ThrottledLog missingSource = new ThrottledLog();
  private final ThrottledLog badCost = new ThrottledLog();

  KeyResolver(RuleDefinition rule, Proxies proxies, Services services) {
    this.rule = rule;
    this.by = rule.by().toArray(CompiledSource[]::new);
    this.proxies = proxies;
    this.services = services;
    this.storeKey = services.storeKey;
    this.isByClient = rule.isByClient();
    this.readsBody = rule.by().stream().anyMatch(CompiledSource::isOfBody);
    this.canBeMadeUp = isByClient && rule.by().stream().anyMatch(CompiledSource::canBeMadeUp);
    this.sharesKeys = by.length == 1 && rule.match() != null;
    this.everyone =
        by[0] == CompiledSource.GLOBAL || !isByClient
            ? storeKey.apply(CompiledSource.EVERYONE)
            : null;
  }

  boolean tellsClientsApart() {
    return everyone == null;
  }

  /** The address whose share of the store a request's key uses; null if it has only a few. */
  @Nullable String address(Caller caller) {
    return canBeMadeUp ? caller.client() : null;
  }

  /** The client of a Java caller's key. */
  String client(String key) {
    return everyone != null
        ? everyone
        : storeKey.apply(sharesKeys ? key(by[0], key) : Keys.of(key));
  }

  /** The client that has these values, one for each source. */
  String client(List<String> values) {
    if (values.size() == 1 && (by.length == 1 || rule.match() == null)) {
      return client(values.get(0));
    }
    if (values.size() != by.length) {
      throw new IllegalArgumentException(
          rule.title() + " counts by " + by.length + " values, not " + values.size() + ".");
    }
    String key = key(by[0], values.get(0));
    for (int i = 1; i < by.length; i++) {
      key = Keys.join(key, key(by[i], values.get(i)));
    }
    return storeKey.apply(key);
  }

  private String key(CompiledSource source, String value) {
    return Keys.of(
        source == CompiledSource.IP
            ? proxies.client(value)
            : Objects.requireNonNullElse(source.asKey(value), ""));
  }

  /** The client of a request that {@code matched} holds for. */
  String client(Caller caller, CompiledCondition matched) {
    boolean isPreflight = isByClient && caller.isPreflight();
    if (everyone != null && !isPreflight) {
      return everyone;
    }
    String key = key(by[0], by[0].key(caller, matched), caller);
    for (int i = 1; i < by.length; i++) {
      key = Keys.join(key, key(by[i], by[i].key(caller, matched), caller));
    }
    return storeKey.apply(isPreflight ? Keys.preflight(key) : key);
  }

  /** Every client that the application might take a request with a body for. */
  List<String> clients(Caller caller, CompiledCondition matched) {
    if (caller.isPreflight()) {
      return List.of(client(caller, matched));
    }
    List<String> keys = List.of("");
    for (int i = 0; i < by.length; i++) {
      List<String> longer = new ArrayList<>(1);
      for (String value : by[i].keys(caller, matched)) {
        for (String start : keys) {
          String key = key(by[i], value, caller);
          longer.add(i == 0 ? key : Keys.join(start, key));
        }
        if (longer.size() > MOST_CLIENTS) {
          throw new BadBodyException(400, "The request gives one field too many different values.");
        }
      }
      keys = longer;
    }
    keys.replaceAll(storeKey);
    return keys;
  }

  private String key(CompiledSource source, @Nullable String value, Caller caller) {
    if (value != null) {
      return Keys.of(value);
    }
    if (!missingSource.isGiven() && !caller.isPreflight()) { // which never has credentials
      missingSource.once(
          () ->
              rule.title()
                  + " met a request without the "
                  + source.kind()
                  + " that it counts by, and counts such requests "
                  + (caller.request().knowsPeer()
                      ? "by their address."
                      : "as one client, since this server gives no address."));
    }
    return Keys.ofAddress(caller.client());
  }

  /** What an operator may see of a Java caller, whose key may be a secret. */
  String label(String client) {
    return everyone != null ? "everyone" : services.pseudonym(client);
  }

  /** What an operator may see of a request's client. */
  String label(String client, Caller caller, CompiledCondition matched) {
    if (everyone != null) {
      return label(client);
    }
    var label = new StringJoiner(" + ");
    boolean isWhole = true;
    for (CompiledSource source : by) {
      isWhole &= source.isVisible();
      if (source.isVisible()) {
        String value = source == CompiledSource.IP ? null : source.key(caller, matched);
        label.add(value == null ? caller.addressText() : printable(value));
      }
    }
    String shown = (isWhole ? label : label.add(label(client))).toString();
    return caller.isPreflight() ? shown + " (preflight)" : shown;
  }

  /** What an operator may see of a breaker's client. */
  static String label(Sender sender, Services services) {
    return sender.kind() == Sender.Kind.KEY
        ? services.pseudonym(sender.name())
        : printable(sender.name());
  }

  private static String printable(String value) {
    return value
        .substring(0, Math.min(value.length(), LONGEST_LABEL))
        .replaceAll("[\\p{C}\\v]", "?");
  }

  long cost(Caller caller) {
    String attribute = rule.costAttribute();
    if ((attribute == null && rule.cost() == 1) || caller.isPreflight()) {
      return 1;
    }
    if (attribute == null) {
      return rule.cost();
    }
    Object value = caller.request().attribute(attribute);
    double cost = value instanceof Number number ? number.doubleValue() : parseCost(value);
    if (cost >= 0) {
      return (long) Math.min(Math.ceil(cost), (double) (Limit.MAX_COUNT + 1));
    }
    badCost.once(
        () ->
            rule.title()
                + " met a request without a number of 0 or more in its cost attribute, and charges such requests 1.");
    return 1;
  }

  private static double parseCost(@Nullable Object value) {
    return value instanceof String text && text.matches("\\s*+\\d++(\\.\\d++)?\\s*+")
        ? Double.parseDouble(text)
        : Double.NaN;
  }
}
