package dev.weir.console;

import com.google.gson.JsonObject;
import dev.weir.Limiter;
import dev.weir.Weir;
import dev.weir.control.Client;
import dev.weir.control.Control;
import dev.weir.control.RuleStatus;
import dev.weir.spi.ThrottledLog;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The calls of the JSON API, for one operator. */
final class ConsoleApi {
  /** Each costs the store a read, to see whether it is banned. */
  private static final int MAX_LISTED = 10;

  private record Listed(RuleStatus rule, RuleStatus.Refused refused) {}

  private final Weir weir;
  private final Control control;
  private final String who;

  ConsoleApi(Weir weir, String who) {
    this.weir = weir;
    this.control = weir.control();
    this.who = who;
  }

  JsonObject state(JsonObject node) {
    JsonObject state = JsonViews.state(control);
    state.add("node", node);
    state.addProperty("who", who);
    return state;
  }

  /** Of one rule, or of all. */
  JsonObject mostRefused(@Nullable String name, String node) {
    Stream<JsonObject> clients =
        (name == null ? control.rules().stream() : Stream.of(rule(name)))
            .filter(rule -> rule.refused() + rule.degraded() + rule.wouldRefuse() > 0)
            .flatMap(rule -> rule.mostRefused(MAX_LISTED).stream().map(r -> new Listed(rule, r)))
            .sorted(Comparator.comparingLong(listed -> -listed.refused.times()))
            .limit(MAX_LISTED)
            .map(listed -> JsonViews.refused(listed.rule, listed.refused));
    var answer = new JsonObject();
    answer.addProperty("node", node);
    answer.add("clients", JsonViews.array(clients));
    return answer;
  }

  JsonObject override(JsonInput input) {
    input.allowOnly("key", "value", "seconds");
    if (input.optional("seconds") == null) {
      control.override(input.text("key"), input.text("value"), who);
    } else {
      control.override(input.text("key"), input.text("value"), who, input.seconds());
    }
    return JsonViews.overrides(control);
  }

  JsonObject undo(JsonInput input) {
    input.allowOnly("key");
    if (!control.undo(input.text("key"), who)) {
      throw new HttpException(404, "There is no such override.");
    }
    return JsonViews.overrides(control);
  }

  JsonObject lookUp(JsonInput input) {
    return JsonViews.client(client(input));
  }

  JsonObject reset(JsonInput input) {
    Client client = client(input);
    client.reset();
    return logAction("reset", client, input, "");
  }

  JsonObject ban(JsonInput input) {
    Client client = client(input);
    Duration length = input.seconds();
    client.ban(length);
    return logAction("banned", client, input, " for " + length.toSeconds() + "s");
  }

  JsonObject unban(JsonInput input) {
    Client client = client(input);
    client.unban();
    return logAction("unbanned", client, input, "");
  }

  JsonObject explain(JsonInput input) {
    return JsonViews.explanation(control.explain(new ExplainedRequest(input)));
  }

  private JsonObject logAction(String action, Client client, JsonInput input, String rest) {
    ThrottledLog.LOG.log(
        Level.INFO,
        "Weir's client %s of rule \"%s\" is %s%s by %s."
            .formatted(client, input.text("rule"), action, rest, who));
    return JsonViews.client(client);
  }

  /** By its values, or by the id under which it is listed as refused. */
  private Client client(JsonInput input) {
    input.allowOnly("rule", "values", "id", "plan", "seconds");
    RuleStatus rule = rule(input.text("rule"));
    String id = input.optional("id");
    Client client = id == null ? byValues(rule, input.list("values")) : byId(rule, id);
    String plan = input.optional("plan");
    if (plan != null && !rule.plans().containsKey(plan)) {
      throw new HttpException(404, "The rule has no such plan.");
    }
    return plan == null ? client : client.plan(plan);
  }

  private Client byValues(RuleStatus rule, List<String> values) {
    Limiter limiter = weir.rule(rule.name());
    if (rule.by().equals(List.of("global"))) {
      return limiter.client("");
    }
    if (values.isEmpty() || values.contains("")) {
      throw new HttpException(
          400, "Give a value for each of: " + String.join(", ", rule.by()) + ".");
    }
    return limiter.client(values.toArray(String[]::new));
  }

  private static Client byId(RuleStatus rule, String id) {
    return rule.mostRefused(Integer.MAX_VALUE).stream()
        .map(RuleStatus.Refused::client)
        .filter(client -> client.id().equals(id))
        .findFirst()
        .orElseThrow(
            () -> new HttpException(404, "The node that answered does not list that client."));
  }

  private RuleStatus rule(String name) {
    return control.rules().stream()
        .filter(rule -> rule.name().equals(name))
        .findAny()
        .orElseThrow(() -> new HttpException(404, "There is no such rule."));
  }
}
