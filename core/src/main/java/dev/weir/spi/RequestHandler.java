package dev.weir.spi;

import dev.weir.http.Request;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Where a front end hands its requests to Weir. It calls {@link #begin} for each, and does what the
 * {@link Exchange} says. Safe to share between threads.
 */
public interface RequestHandler {

  /** How far a request has come, which tells what its rules can know and still prevent. */
  enum Phase {
    /** The caller may yet be signed in, so rules that read who it is are left for later. */
    BEFORE_SIGN_IN,
    /**
     * The same, in a later dispatch. A handler has run, so a refusal gives no earlier permit back.
     */
    FORWARDED,
    /** The caller is known, and the application has not run. */
    AFTER_SIGN_IN,
    /**
     * The same, but a filter has dispatched the request anew, as a sign-in may do for a wrong
     * password. So a refusal gives no permit back if a rule that guards a login has taken one.
     */
    FORWARDED_AFTER_SIGN_IN,
    /**
     * Something has answered already, as a sign-in does for a wrong password. The request is
     * counted, but waits for nothing and takes no slot, and a refusal gives no earlier permit back.
     */
    ANSWERED,

    /**
     * The same, but the answer asks for a password that the client sends only when asked. A quota
     * that is used up does not replace it, or nobody at that address could sign in for days.
     */
    CHALLENGED,

    /** The application is sending an error page, to which no further rule applies. */
    ERROR_PAGE;

    private static final Pattern ASKS_FOR_PASSWORD =
        Pattern.compile("(?i)(?:^|,)\\s*+(?:(?:basic|digest)\\s++\\w|negotiate\\b|ntlm\\b)");

    /** For a request that has been answered, with these lines of {@code WWW-Authenticate}. */
    public static Phase ofAnswer(Request request, int status, Collection<String> challenges) {
      boolean isChallenge =
          status == 401
              && request.header("Authorization") == null
              && challenges.stream().anyMatch(ASKS_FOR_PASSWORD.asPredicate());
      return isChallenge ? CHALLENGED : ANSWERED;
    }
  }

  /** What the code that will answer a request says of the rules, as with annotations. */
  final class Endpoint {
    /** Says nothing: the rules that match apply. */
    public static final Endpoint PLAIN = new Endpoint("", List.of());

    /** No further rule applies. */
    public static final Endpoint UNLIMITED = new Endpoint("", List.of());

    public final String name;
    public final List<String> rules;

    /** These rules apply, beside those that match. The source {@code route} gives the name. */
    public Endpoint(String name, List<String> rules) {
      this.name = name;
      this.rules = List.copyOf(rules);
    }
  }

  /**
   * Decides a request, which may wait if a rule says so. A request that comes again, in another
   * dispatch or through another front end, gets the same exchange, and no rule applies to it twice.
   */
  Exchange begin(Request request, Phase phase, Endpoint endpoint);

  /** Whether a rule may apply to a request of this method and path. Nothing is counted. */
  boolean hasRuleFor(Request request);

  /** Whether a request that a filter sees is on its way to the JAX-RS provider. */
  boolean leadsToProvider(Request request);
}
