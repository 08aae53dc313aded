package dev.weir.engine;

import dev.weir.body.BadBodyException;
import dev.weir.cache.Cache;
import dev.weir.concurrency.Finishing;
import dev.weir.fallback.internal.Fallback;
import dev.weir.http.Refusal;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.rule.Mode;
import dev.weir.store.Store;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Where one front end's requests are decided. */
public final class HttpHandler {
  final Services services;

  private final String attribute;
  private final Predicate<Request> isForProvider;
  private volatile RuleMatcher routes;

  HttpHandler(
      Services services, String attribute, Predicate<Request> isForProvider, RuleMatcher routes) {
    this.services = services;
    this.attribute = attribute;
    this.isForProvider = isForProvider;
    this.routes = routes;
  }

  void use(RuleMatcher routes) {
    this.routes = routes;
  }

  void add(CompiledRule compiled) {
    routes.add(compiled);
  }

  /** Whether a request that a filter sees is on its way to the JAX-RS provider. */
  public boolean isForProvider(Request request) {
    return isForProvider.test(request);
  }

  /**
   * Takes a request through the rules that it has not met on an earlier dispatch or gate, less
   * those that it will meet at the provider.
   */
  public HttpExchange decide(Request request) {
    return decide(request, EndpointRules.PLAIN, isForProvider);
  }

  /** Takes a request through the rules that read no identity, and leaves the others. */
  public HttpExchange decideAnonymous(Request request, EndpointRules handler) {
    return decide(request, handler, any -> true);
  }

  /** Takes a request through all rules that it has not met. */
  public HttpExchange decideRest(Request request, EndpointRules handler) {
    return decide(request, handler, any -> false);
  }

  /**
   * As {@link #decideRest}, for a request that the application has answered on the way. A refusal
   * now gives nothing back, or wrong passwords would cost nothing. It neither waits nor holds a
   * slot.
   */
  public HttpExchange decideAnswered(Request request, EndpointRules handler) {
    exchange(request, routes).answered();
    return decideRest(request, handler);
  }

  /** The request path: match and identify, admit or fall back, and hand over to the application. */
  private HttpExchange decide(Request request, EndpointRules handler, Predicate<Request> isEarly) {
    RuleMatcher routes = this.routes;
    HttpExchange exchange = exchange(request, routes);
    exchange.takeUpRules(routes.isProvider());
    if (handler == EndpointRules.LIFTED) {
      return exchange;
    }
    int earlier = exchange.demands().size();
    try {
      meet(routes.meet(request, handler, exchange, isEarly), request, exchange);
    } catch (Throwable e) {
      exchange.abandon(earlier); // No front end watches for the end yet.
      throw e;
    }
    return exchange;
  }

  private void meet(RuleMatcher.Meeting meeting, Request request, HttpExchange exchange) {
    try {
      do {
        if (!admitOrUndo(meeting.demands, request, exchange)) {
          return;
        }
      } while (meeting.goOnToBody());
    } catch (BadBodyException bad) {
      // No rule has refused, so what the others have charged stays, and bounds such requests.
      exchange.answer(request, null, Fallback.answer(bad));
      meeting.demands.forEach(AppliedRule::countNever);
    }
    exchange.goOn(request);
  }

  private boolean admitOrUndo(AppliedRules met, Request request, HttpExchange exchange) {
    boolean goesOn = false;
    try {
      goesOn = admit(met, request, exchange);
      return goesOn;
    } finally {
      if (goesOn) {
        exchange.markAdmitted();
      } else {
        exchange.undo();
      }
    }
  }

  /** Says whether the request goes on: met, or degraded by {@code proceed}. */
  private boolean admit(AppliedRules met, Request request, HttpExchange exchange) {
    AppliedRules shadows = met.where(demand -> demand.mode() == Mode.SHADOW);
    AppliedRules left = shadows.isEmpty() ? met : met.where(demand -> demand.mode() != Mode.SHADOW);
    for (AppliedRule unmet; (unmet = attempt(left, exchange.demands(), exchange)) != null; ) {
      if (!answer((HttpAppliedRule) unmet, request, exchange).proceeds()) {
        return false;
      }
      CompiledRule degraded = unmet.compiled;
      left.where(demand -> demand.compiled == degraded).forEach(AppliedRule::countNever);
      left = left.where(demand -> demand.compiled != degraded);
    }
    for (int i = 0; i < shadows.size(); i++) {
      AppliedRules apart = AppliedRules.NONE.plus(shadows.get(i));
      if (attempt(apart, apart, exchange) != null) {
        shadows.get(i).count(false, null);
      }
    }
    return true;
  }

  /** Meets all of the demands and returns null; or none, and returns the one that answers. */
  private @Nullable AppliedRule attempt(
      AppliedRules demands, AppliedRules all, HttpExchange exchange) {
    if (all.isEmpty()) {
      return null;
    }
    AppliedRule unmet = attemptOnce(demands, all, exchange);
    if (unmet instanceof HttpAppliedRule first && first.mayFitSoon() && !exchange.isAnswered()) {
      unmet = attemptAgain(first, demands, all, exchange);
    }
    return demands.punish(unmet, exchange.store);
  }

  private @Nullable AppliedRule attemptOnce(
      AppliedRules demands, AppliedRules all, HttpExchange exchange) {
    Store store = exchange.store;
    if (all.size() == 1 && demands.size() == 1 && demands.get(0).compiled.hasOnlyLimits) {
      return demands.get(0).chargeAlone(store); // the usual request
    }
    var admission = new Admission(services.waiting, store, demands, all, exchange.deadline());
    return exchange.isAnswered() ? admission.permit() : admission.admit();
  }

  /** Keeps trying while the client's request before this one is {@link Finishing}. */
  private @Nullable AppliedRule attemptAgain(
      HttpAppliedRule first, AppliedRules demands, AppliedRules all, HttpExchange exchange) {
    Finishing finishing = Objects.requireNonNull(first.compiled.components.finishing);
    AppliedRule unmet = first;
    try (Finishing.Wait wait = finishing.beginWait(first.client, first.meetsMark())) {
      while (wait != null
          && unmet instanceof HttpAppliedRule latest
          && latest.mayFitSoon()
          && wait.pause()) {
        exchange.renewStoreTimeout();
        unmet = attemptOnce(demands, all, exchange);
      }
    }
    return unmet;
  }

  private static Reply answer(HttpAppliedRule unmet, Request request, HttpExchange exchange) {
    Refusal refusal = unmet.refusal();
    Reply reply = unmet.answer(refusal, exchange);
    exchange.answer(request, refusal, reply);
    unmet.count(false, reply.header(Fallback.HEADER));
    return reply;
  }

  /** The request's passage, if it has been decided before. */
  public @Nullable HttpExchange find(Request request) {
    return request.attribute(attribute) instanceof HttpExchange exchange ? exchange : null;
  }

  private HttpExchange exchange(Request request, RuleMatcher routes) {
    HttpExchange exchange = find(request);
    if (exchange == null) {
      exchange = new HttpExchange(routes.settings().headers(), services);
      request.setAttribute(attribute, exchange);
      // Whatever rules it meets, a write makes cached responses untrue.
      Cache.Write write = services.cache.write(request);
      if (write != null) {
        // Both before its client has the answer, and at its end, as it may work on until then.
        exchange.write = write.mayHaveEntries() ? write::hear : null;
        exchange.onEnd(outcome -> write.hear(outcome.status()));
      }
    }
    return exchange;
  }
}
