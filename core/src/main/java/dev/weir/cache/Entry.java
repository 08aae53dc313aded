package dev.weir.cache;

import dev.weir.http.Reply;
import dev.weir.rate.Keys;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One kept response. */
final class Entry {
  /** The bytes of the objects around an entry, and around each of its texts. */
  private static final int OVERHEAD = 1000;

  private static final int TEXT_OVERHEAD = 72;

  private record Dated(long age, Reply reply) {}

  final String url;
  final String scope;
  final Audience audience;

  /** The caller's fingerprint, where the audience is one. */
  final @Nullable String owner;

  final Variant variant;
  final Reply content;

  /** When its request began, in steady time. */
  final long born;

  final Freshness freshness;

  /** The {@link Asker#identifierBits} of the request that made it. */
  final long identifierBits;

  final long weight;

  /** Handed down to the entry that replaces this one, before that is seen. */
  Pace pace = new Pace();

  /** Whether it was asked for since eviction last looked. */
  volatile boolean isUsed;

  /** Whether the shared store has yet to get it. */
  volatile boolean isUnsent;

  /** Whether it repeats something of its caller, which the shared store is not to have. */
  volatile boolean isLocal;

  private @Nullable Dated dated;
  private @Nullable String id;

  Entry(
      String url,
      String scope,
      Audience audience,
      @Nullable String owner,
      Variant variant,
      Reply content,
      long born,
      Freshness freshness,
      long identifierBits) {
    this.url = url;
    this.scope = scope;
    this.audience = audience;
    this.owner = owner;
    this.variant = variant;
    this.content = content;
    this.born = born;
    this.freshness = freshness;
    this.identifierBits = identifierBits;
    // The URL counts twice, as the map may hold an earlier entry's.
    long texts = 2 * weigh(url) + weigh(Objects.requireNonNullElse(content.contentType(), ""));
    for (Map.Entry<String, String> header : content.headers()) {
      texts += weigh(header.getKey()) + weigh(header.getValue());
    }
    texts += variant.names.stream().mapToLong(Entry::weigh).sum();
    weight = OVERHEAD + texts + content.contentLength();
  }

  private static long weigh(String text) {
    return TEXT_OVERHEAD + 2L * text.length();
  }

  /** The same on every node for this entry and those that replace it. */
  String id() {
    String known = id;
    if (known == null) {
      known = id(url, scope, owner, variant);
      id = known;
    }
    return known;
  }

  static String id(String url, String scope, @Nullable String owner, Variant variant) {
    return Keys.hash(scope + (owner != null ? owner : variant.names + variant.seal) + '\n' + url);
  }

  Entry used() {
    if (!isUsed) {
      isUsed = true;
    }
    return this;
  }

  /** Whether the two are for anyone, and answer the same requests. */
  boolean isRivalOf(Entry other) {
    return scope.equals(other.scope) && variant.isSameAs(other.variant);
  }

  /** {@code failure} is the application's status, or 0 if it was not asked. */
  Reply reply(long now, int failure) {
    long age = (freshness.age() + Math.max(0, now - born)) / 1_000_000;
    if (failure != 0) {
      return reply(age, "weir;fwd=stale;fwd-status=" + failure);
    }
    Dated known = dated;
    if (known == null || known.age != age) {
      known = new Dated(age, reply(age, "weir;hit"));
      dated = known;
    }
    return known.reply;
  }

  private Reply reply(long age, String status) {
    return content.withHeader("Age", Long.toString(age)).withHeader("Cache-Status", status);
  }
}
