package dev.weir.engine;

import dev.weir.breaker.Result;
import dev.weir.breaker.Ticket;
import dev.weir.fallback.Fallback;
import dev.weir.http.Outcome;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rate.Bandwidth;
import dev.weir.rate.Charges;
import dev.weir.rate.Rate;
import dev.weir.rule.HeaderStyle;
import dev.weir.rule.Mode;
import dev.weir.rule.Rule;
import dev.weir.store.Charge;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** All that the rules have decided about one request, over every dispatch and front end. */
public final class Passage extends Ending {
  /** The request attribute that names the rule whose {@code proceed} let the request go on. */
  public static final String DEGRADED = "dev.weir.degraded";

  /** The response header that lists {@link #EXPOSED}. */
  public static final String EXPOSE = "Access-Control-Expose-Headers";

  /** The headers that a script from another origin needs leave to read. */
  public static final String EXPOSED =
      "X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset, RateLimit, RateLimit-Policy,"
          + " Retry-After, "
          + Fallback.HEADER;

  private static final Pattern OF_AN_ANSWER =
      Pattern.compile(
          "(?i)Content-(?!Security).*|ETag|Last-Modified|Expires|Location|Cache-Control|Retry-After|Weir-Fallback");

  private final Set<HeaderStyle> styles;
  private final List<Demand> demands = new ArrayList<>(2);
  private final Deadline deadline;
  private int kept;
  private boolean holds;
  private boolean isAnswered;
  private boolean isExempt;
  private boolean hasRulesLeft;
  private boolean hasReachedProvider;
  private @Nullable Refusal refusal;
  private @Nullable Reply reply;
  private @Nullable Reply replaced;

  Passage(Set<HeaderStyle> styles, Deadline deadline) {
    this.deadline = deadline;
    this.styles = styles;
  }

  /** Whether a header belongs to one answer, and must go when a reply replaces that. */
  public static boolean isOfAnAnswer(String header) {
    return OF_AN_ANSWER.matcher(header).matches();
  }

  void leaveRules() {
    hasRulesLeft = true;
  }

  void takeUpRules(boolean isAtProvider) {
    hasRulesLeft = false;
    hasReachedProvider |= isAtProvider;
  }

  /** Whether the request goes on, with rules that wait for its identity to be known. */
  public boolean hasRulesLeft() {
    return hasRulesLeft && reply() == null;
  }

  /** Whether rules were left to a provider that the request has not come to. */
  public boolean hasMissedProvider() {
    return hasRulesLeft() && !hasReachedProvider;
  }

  /** Whether a rule refused the request, and its {@code proceed} step let it go on. */
  public boolean isDegraded() {
    return reply != null && reply.proceeds();
  }

  boolean isExempt() {
    return isExempt;
  }

  void exempt() {
    isExempt = true;
  }

  boolean hasMet(Rule rule) {
    for (Demand demand : demands) {
      if (demand.guard.rule().name().equals(rule.name())) {
        return true;
      }
    }
    return false;
  }

  void add(Demand demand) {
    demands.add(demand);
  }

  /** The application has run for what is charged so far, so no later refusal gives that back. */
  public void keepCharges() {
    kept = demands.size();
  }

  /** The application has answered, so there is nothing left to wait for or to hold a slot for. */
  void answered() {
    keepCharges();
    deadline.expire();
    isAnswered = true;
  }

  boolean isAnswered() {
    return isAnswered;
  }

  void answer(Request request, Refusal refusal, Reply reply) {
    if (reply.proceeds() && this.reply != null) {
      return; // The first had the longer wait.
    }
    this.refusal = refusal;
    this.replaced = this.reply;
    this.reply = reply;
    if (reply.proceeds()) {
      request.setAttribute(DEGRADED, refusal.rule());
    }
  }

  List<Demand> demands() {
    return demands;
  }

  List<Demand> unkept() {
    return demands.subList(kept, demands.size());
  }

  Deadline deadline() {
    return deadline;
  }

  /** For each decision anew, since a forward may come after the end has been reported. */
  void holdUntilEnd() {
    for (int i = 0; i < demands.size(); i++) {
      if (demands.get(i).hold != null) {
        holds = true;
        onEnd(this::letGo);
        return;
      }
    }
  }

  private void letGo(Outcome outcome) {
    Result result = reply() == null ? Results.of(outcome) : Result.NEUTRAL;
    demands.forEach(demand -> demand.end(result));
  }

  /** What the rules met since the last call need to know of the response's body, if anything. */
  public @Nullable Body claimBody() {
    if (!holds) {
      return null;
    }
    List<Ticket> tickets = new ArrayList<>(0);
    List<Bandwidth.Flow> flows = new ArrayList<>(0);
    for (Demand demand : demands) {
      Hold hold = demand.hold;
      if (hold != null) {
        if (!hold.isTicketWatched && hold.ticket != null && hold.ticket.isTimed()) {
          tickets.add(hold.ticket);
        }
        if (!hold.isFlowWatched && hold.flow != null && demand.mode() == Mode.ENFORCE) {
          flows.add(hold.flow);
        }
        hold.isTicketWatched = true;
        hold.isFlowWatched = true;
      }
    }
    return tickets.isEmpty() && flows.isEmpty() ? null : new Body(tickets, flows);
  }

  /** What to send in the application's place; null if the request goes on. */
  public @Nullable Reply reply() {
    return reply == null || reply.proceeds() ? null : reply;
  }

  /** Whether an earlier answer may have left headers on the response that are no longer true. */
  public boolean hasReplacedAnswer() {
    return replaced != null;
  }

  /**
   * Gives each header for the response once, apart from those of the {@link #reply()}.
   *
   * @return the name of one of them, or null if there are none
   */
  public @Nullable String writeHeaders(BiConsumer<String, String> set) {
    String written = styles.contains(HeaderStyle.X_RATELIMIT) ? writeTightest(set) : null;
    if (styles.contains(HeaderStyle.IETF) && writeAll(set)) {
      written = "RateLimit";
    }
    if (refusal == null || reply == null) {
      return written;
    }
    if (!reply.hasHeader("Cache-Control")) {
      set.accept("Cache-Control", "no-store");
    }
    if (!reply.hasHeader("Retry-After") && refusal.retryAfter().isPresent()) {
      set.accept("Retry-After", Long.toString(refusal.retryAfter().get().toSeconds()));
    }
    if (reply.proceeds()) {
      for (Map.Entry<String, String> header : reply.headers()) {
        set.accept(header.getKey(), header.getValue());
      }
    }
    return Fallback.HEADER;
  }

  private @Nullable String writeTightest(BiConsumer<String, String> set) {
    Charge tightest = null;
    Rate rate = null;
    for (int i = 0; i < demands.size(); i++) {
      Demand demand = demands.get(i);
      Charge tighter =
          demand.mode() == Mode.ENFORCE ? Charges.tightest(tightest, demand.charges) : tightest;
      rate = tighter == tightest ? rate : demand.guard.rate();
      tightest = tighter;
    }
    if (tightest == null || rate == null) {
      return null;
    }
    set.accept("X-RateLimit-Limit", rate.limitText.of(tightest.capacity()));
    set.accept("X-RateLimit-Remaining", Long.toString(tightest.remaining()));
    set.accept("X-RateLimit-Reset", rate.resetText.of(Charges.seconds(tightest.resetAt())));
    return "X-RateLimit-Limit";
  }

  private boolean writeAll(BiConsumer<String, String> set) {
    var policy = new StringJoiner(", ");
    var state = new StringJoiner(", ");
    for (Demand demand : demands) {
      if (demand.mode() == Mode.ENFORCE && demand.charges.length > 0) {
        demand.guard.rate().describe(demand.charges, policy, state);
      }
    }
    if (state.length() == 0) {
      return false;
    }
    set.accept("RateLimit-Policy", policy.toString());
    set.accept("RateLimit", state.toString());
    return true;
  }
}
