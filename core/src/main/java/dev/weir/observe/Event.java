package dev.weir.observe;

import org.jspecify.annotations.Nullable;

/**
 * Something that happened on this node. It holds no secret.
 *
 * @param rule null where no one rule is concerned
 * @param client an address or a user's name; for any other key, a {@code #} and a hash that is the
 *     same for as long as this node runs
 * @param detail as each kind says
 */
public record Event(Kind kind, @Nullable String rule, @Nullable String client, String detail) {
  /** What happened. */
  public enum Kind {
    /** A rule refused; the detail is the cause, as {@code limit}. */
    REFUSED,
    /** A fallback answered for a refusal or a failure; the detail is the step, as {@code cache}. */
    FALLBACK,
    /** A rule in shadow mode would have refused; the detail is the cause. */
    WOULD_REFUSE,
    /** A ban began; the detail is its length, as {@code PT15M}. */
    BANNED,
    /**
     * A breaker changed, for the client or else for all; the detail is {@code open}, {@code
     * half-open} or {@code closed}.
     */
    BREAKER,
    STORE_DOWN,
    STORE_UP,
    /** An edited rules file is in force; the detail names any setting that needs a restart. */
    RELOADED,
    /** An edited rules file was refused; the detail says why. */
    RELOAD_FAILED,
    /** An override was made, undone or ran out; the detail says which, and by whom. */
    OVERRIDE
  }

  // Not the generated one: on Java 17, the JDK's cache of it holds the application's class loader.
  @Override
  public String toString() {
    String about = (rule == null ? "" : " " + rule) + (client == null ? "" : " " + client);
    return kind + about + ": " + detail;
  }
}
