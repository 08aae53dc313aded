package dev.weir.engine;

import dev.weir.http.Request;
import dev.weir.spi.RequestHandler;
import java.util.function.Predicate;

/** One front end's way in. It finds or makes the request's exchange, which does the deciding. */
public final class HttpHandler implements RequestHandler {
  private final Services services;
  private final String attribute;
  private final Predicate<Request> leadsToProvider;
  volatile RuleMatcher matcher;

  HttpHandler(
      Services services,
      String attribute,
      Predicate<Request> leadsToProvider,
      RuleMatcher matcher) {
    this.services = services;
    this.attribute = attribute;
    this.leadsToProvider = leadsToProvider;
    this.matcher = matcher;
  }

  @Override
  public HttpExchange begin(Request request, Phase phase, Endpoint endpoint) {
    RuleMatcher matcher = this.matcher;
    HttpExchange exchange;
    if (request.attribute(attribute) instanceof HttpExchange earlier) {
      exchange = earlier;
    } else {
      exchange = new HttpExchange(services, matcher.settings);
      request.setAttribute(attribute, exchange);
      exchange.watchWrite(request);
    }
    exchange.decide(request, phase, matcher, endpoint);
    return exchange;
  }

  @Override
  public boolean hasRuleFor(Request request) {
    return matcher.hasRuleFor(request);
  }

  @Override
  public boolean leadsToProvider(Request request) {
    return leadsToProvider.test(request);
  }
}
