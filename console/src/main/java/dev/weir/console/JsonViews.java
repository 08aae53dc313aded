package dev.weir.console;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.weir.control.Change;
import dev.weir.control.Client;
import dev.weir.control.Control;
import dev.weir.control.RuleStatus;
import dev.weir.control.Usage;
import dev.weir.http.Refusal.Cause;
import dev.weir.rule.Limit;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds the JSON of the API's responses. */
final class JsonViews {
  private static final Pattern ONE_UNIT = Pattern.compile("/1(?=[a-z])");

  private JsonViews() {}

  static JsonObject state(Control control) {
    var store = new JsonObject();
    store.addProperty("shared", control.isStoreShared());
    store.addProperty("down", control.isStoreDown());

    var reload = new JsonObject();
    reload.addProperty("watching", control.isReloading());
    reload.addProperty("problem", control.reloadProblem().orElse(null));
    reload.addProperty("failures", control.failedReloads());
    reload.add("needRestart", texts(control.needRestart()));

    JsonObject state = overrides(control);
    state.add("store", store);
    state.add("reload", reload);
    state.add("rules", array(control.rules().stream().map(JsonViews::rule)));
    return state;
  }

  /** What a rule does not have is left out, as a page asks for all rules once a second. */
  private static JsonObject rule(RuleStatus rule) {
    var json = new JsonObject();
    json.addProperty("name", rule.name());
    json.addProperty("mode", word(rule.mode()));
    json.add("by", texts(rule.by()));
    json.addProperty("allowed", rule.allowed());
    json.addProperty("degraded", rule.degraded());
    json.addProperty("refused", rule.refused());
    json.addProperty("wouldRefuse", rule.wouldRefuse());
    json.addProperty("waiting", rule.waiting());
    var causes = new JsonObject();
    for (Cause cause : Cause.values()) {
      long times = rule.refusals(cause);
      if (times > 0) {
        causes.addProperty(word(cause), times);
      }
    }
    json.add("causes", causes);
    if (!rule.limits().isEmpty()) {
      json.addProperty("limit", text(rule.limits()));
    }
    if (!rule.messages().isEmpty()) {
      json.addProperty("messages", text(rule.messages()));
    }
    if (!rule.plans().isEmpty()) {
      var plans = new JsonObject();
      rule.plans().forEach((plan, limits) -> plans.addProperty(plan, text(limits)));
      json.add("plans", plans);
    }
    if (rule.canBan()) {
      json.addProperty("bans", rule.bans());
    }
    if (rule.slots() > 0) {
      json.addProperty("slots", rule.slots());
      json.addProperty("inFlight", rule.inFlight());
    }
    rule.breaker().ifPresent(state -> json.addProperty("breaker", state));
    if (rule.breakerClients() > 0) {
      json.addProperty("breakerClients", rule.breakerClients());
    }
    return json;
  }

  static JsonObject overrides(Control control) {
    var json = new JsonObject();
    json.add("overrides", array(control.overrides().stream().map(c -> override(c, control))));
    json.addProperty("overridesShared", control.areOverridesShared());
    return json;
  }

  private static JsonObject override(Change change, Control control) {
    var json = new JsonObject();
    json.addProperty("key", change.key());
    json.addProperty("value", change.value());
    json.addProperty("who", change.who());
    json.addProperty("since", change.since().toString());
    json.addProperty("until", Objects.toString(change.until(), null));
    json.addProperty("problem", control.problem(change).orElse(null));
    return json;
  }

  static JsonObject refused(RuleStatus rule, RuleStatus.Refused refused) {
    var json = new JsonObject();
    json.addProperty("rule", rule.name());
    json.addProperty("mode", word(rule.mode()));
    json.addProperty("id", refused.client().id());
    json.addProperty("label", refused.client().toString());
    json.addProperty("times", refused.times());
    json.addProperty("bannedSeconds", seconds(refused.client().bannedFor()));
    return json;
  }

  static JsonObject client(Client client) {
    var json = new JsonObject();
    json.addProperty("label", client.toString());
    json.addProperty("bannedSeconds", seconds(client.bannedFor()));
    json.add("usage", array(client.usage().stream().map(JsonViews::usage)));
    return json;
  }

  private static JsonObject usage(Usage usage) {
    var json = new JsonObject();
    json.addProperty("limit", text(usage.limit()));
    json.addProperty("used", usage.used());
    json.addProperty("remaining", usage.remaining());
    json.addProperty("resetSeconds", seconds(usage.resetAfter()));
    return json;
  }

  static JsonObject explanation(Control.Explanation explanation) {
    var json = new JsonObject();
    json.addProperty("exempt", explanation.isExempt());
    json.add("rules", texts(explanation.rules()));
    json.add("excepted", texts(explanation.excepted()));
    return json;
  }

  static JsonArray array(Stream<? extends JsonElement> items) {
    var array = new JsonArray();
    items.forEachOrdered(array::add);
    return array;
  }

  private static JsonArray texts(List<String> texts) {
    return array(texts.stream().map(JsonPrimitive::new));
  }

  private static String text(List<Limit> limits) {
    return limits.isEmpty()
        ? "unlimited"
        : limits.stream().map(JsonViews::text).collect(joining(", "));
  }

  /** As people write it: 10/s and not 10/1s. */
  private static String text(Limit limit) {
    return ONE_UNIT.matcher(limit.toString()).replaceFirst("/");
  }

  private static String word(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Rounded up, so that 0 means none. */
  private static long seconds(Duration duration) {
    return duration.plusNanos(999_999_999).toSeconds();
  }
}
