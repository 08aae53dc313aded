package dev.weir.engine;

import dev.weir.breaker.Result;
import dev.weir.fallback.Fallback;
import dev.weir.http.Outcome;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.HeaderStyle;
import dev.weir.store.Store;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that the rules have decided about one request, over every dispatch and front end. */
public final class Passage extends Ending {
  /** The request attribute that names the rule whose {@code proceed} let the request go on. */
  public static final String DEGRADED = "dev.weir.degraded";

  /** The store for all that this request waits for. */
  final Store store;

  private final Services services;
  private final Set<HeaderStyle> styles;
  private Demands demands = Demands.NONE;
  private @Nullable Deadline deadline;
  private @Nullable Counted counted;
  private int kept;

  /** How many of the demands have been through their stages, and not been undone. */
  private int admitted;

  private boolean holds;
  private boolean isAnswered;
  private boolean isExempt;
  private boolean hasRulesLeft;
  private boolean hasReachedProvider;
  private boolean hasPassedAllFilters;
  private @Nullable Refusal refusal;
  private @Nullable Reply reply;
  private boolean hasReplacedAnswer;
  private volatile @Nullable Reply standIn;

  /** How many of the demands a backup has been claimed for. */
  private int backed;

  private List<Backup> backups = List.of();

  Passage(Set<HeaderStyle> styles, Services services) {
    this.services = services;
    this.store = services.store.forOneRequest();
    this.styles = styles;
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

  void add(Demand demand) {
    demands = demands.plus(demand);
  }

  void markAdmitted() {
    admitted = demands.size();
  }

  /** Gives back all that the application has not run for. */
  void undo() {
    admitted = kept;
    Demand.undo(unkept(), store);
  }

  /**
   * Something has thrown during a decision, before which the request had so many demands. The later
   * ones give back what they hold and were lent. Other permits that were granted stay, and bound
   * such requests. A rule that has granted nothing is met again if the request goes on after all.
   */
  void abandon(int earlier) {
    Demands fresh = Demands.NONE;
    Demands met = Demands.NONE;
    for (int i = 0; i < demands.size(); i++) {
      fresh = i >= earlier ? fresh.plus(demands.get(i)) : fresh;
      met = i < admitted ? met.plus(demands.get(i)) : met;
    }
    demands = met;
    kept = Math.min(kept, met.size());
    backed = Math.min(backed, met.size());
    fresh.forEach(demand -> demand.end(Result.NEUTRAL));
    Demands loans = fresh.where(Demand::isLoan);
    run(
        isAnswered
            ? () -> loans.settleLoans(Outcome.UNKNOWN, store)
            : () -> Demand.undo(loans, store));
  }

  /** The application has run for what is charged so far, so no later refusal gives that back. */
  public void keepCharges() {
    kept = demands.size();
  }

  /** The application has answered, so there is nothing left to wait for or to hold a slot for. */
  void answered() {
    keepCharges();
    deadline().expire();
    isAnswered = true;
  }

  boolean isAnswered() {
    return isAnswered;
  }

  /** There is no refusal where the request itself is at fault. */
  void answer(Request request, @Nullable Refusal refusal, Reply reply) {
    if (reply.proceeds() && this.reply != null) {
      return; // The first had the longer wait.
    }
    this.refusal = refusal;
    this.hasReplacedAnswer = this.reply != null;
    this.reply = reply;
    if (reply.proceeds() && refusal != null) {
      request.setAttribute(DEGRADED, refusal.rule());
    }
  }

  Demands demands() {
    return demands;
  }

  List<Demand> unkept() {
    return kept == 0 ? demands : demands.subList(kept, demands.size());
  }

  Deadline deadline() {
    if (deadline == null) {
      deadline = new Deadline(services.waiting);
    }
    return deadline;
  }

  /** For each decision that lets the request by, since a forward may come after its end. */
  void goOn(Request request) {
    see(request); // A later front end may stand behind the authentication.
    boolean waitsForEnd = false;
    for (int i = 0; i < demands.size(); i++) {
      Demand demand = demands.get(i);
      if (!hasRulesLeft) {
        demand.count(true, null);
      }
      if (demand.isLoan() && counted == null) {
        counted = Counted.of(request);
      }
      holds |= demand.hold != null;
      waitsForEnd |= demand.hold != null || demand.isLoan();
    }
    if (waitsForEnd) {
      onEnd(this::letGo);
    }
  }

  private void letGo(Outcome outcome) {
    boolean isOfApplication = reply == null || reply.proceeds();
    Result result = isOfApplication ? Results.of(outcome) : Result.NEUTRAL;
    demands.forEach(demand -> demand.end(result));
    if (counted != null) {
      demands.settleLoans(
          isOfApplication && !counted.isMarked() ? outcome : Outcome.UNKNOWN, store);
    }
  }

  /** For a handshake that has succeeded: its connection takes over what the request holds. */
  public Conversation converse() {
    return new Conversation(demands, services);
  }

  /**
   * Tells the breakers whether the request waits for its caller, which is not the service's time.
   */
  public void awaitsUpload(boolean isWaiting) {
    demands.pauseTickets(isWaiting);
  }

  /** What the rules met since the last call need to know of the response's body, if anything. */
  public @Nullable Body claimBody() {
    return holds ? Body.claim(demands) : null;
  }

  /**
   * What the caches and files of the rules met since the last call want of the response, if
   * anything.
   *
   * @param earlier what this front end has from its last call, to add to
   * @param mayCopy whether the front end will see the whole body
   */
  public @Nullable Backup claimBackup(@Nullable Backup earlier, boolean mayCopy) {
    Backup backup = earlier;
    for (; backed < demands.size(); backed++) {
      if (demands.get(backed) instanceof RequestDemand demand
          && demand.guard.fallback.canStandIn()
          && demand.hasSteps()) {
        backup = backup != null ? backup : new Backup(this);
        backup.add(demand, mayCopy);
      }
    }
    if (backup != null && backup.isCopying() && !backups.contains(backup)) {
      backups = Stream.concat(backups.stream(), Stream.of(backup)).toList();
    }
    return backup;
  }

  /** Whether any front end is copying the response. */
  public boolean isCopying() {
    for (int i = 0; i < backups.size(); i++) {
      if (backups.get(i).isCopying()) {
        return true;
      }
    }
    return false;
  }

  /** Shows the copies in progress who the caller has turned out to be. */
  public void see(Request request) {
    for (int i = 0; i < backups.size(); i++) {
      backups.get(i).see(request);
    }
  }

  /** Notes that the caller is being shown as the servlet will see it. */
  public void passedAllFilters() {
    hasPassedAllFilters = true;
  }

  boolean wasSeenAtHandler() {
    return hasPassedAllFilters || hasReachedProvider;
  }

  /** The breaker and {@code count} go by the failure, whatever the client is sent. */
  void standIn(Reply reply, Outcome failure) {
    hide(failure);
    standIn = reply;
  }

  /** What to send in the application's place; null if the request goes on. */
  public @Nullable Reply reply() {
    return reply == null || reply.proceeds() ? standIn : reply;
  }

  /** Whether an earlier answer may have left headers on the response that are no longer true. */
  public boolean hasReplacedAnswer() {
    return hasReplacedAnswer;
  }

  /**
   * Gives each header for the response once, apart from those of the {@link #reply()}.
   *
   * @return the name of one of them, or null if there are none
   */
  public @Nullable String writeHeaders(BiConsumer<String, String> set) {
    String written = LimitHeaders.write(styles, demands, AnswerHeaders.bannedSeconds(refusal), set);
    if (standIn != null) {
      set.accept("Cache-Control", "no-store");
      return Fallback.HEADER;
    }
    if (refusal == null || reply == null) {
      return written;
    }
    AnswerHeaders.write(refusal, reply, set);
    return Fallback.HEADER;
  }
}
