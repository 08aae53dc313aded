package dev.weir.cache;

import dev.weir.http.Reply;
import dev.weir.rate.Keys;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One cached response, with the facts that decide who may be given it, and for how long. */
final class CacheEntry {
  /** The bytes of the objects around an entry, and around each of its texts. */
  private static final int OVERHEAD = 1200;

  private static final int TEXT_OVERHEAD = 72;

  private record AgedReply(long age, Reply reply) {}

  final String url;
  final String scope;
  final Audience audience;

  /** The caller's fingerprint if the audience is {@link Audience#OWNER}, else null. */
  final @Nullable String owner;

  final Variant variant;
  final Reply content;

  /** When its request began, in steady time. */
  final long createdAt;

  final Freshness freshness;

  /** The {@link CallerIdentity#identifierBits} of the request that made it. */
  final long identifierBits;

  final long weight;

  /** Passed on to the entry that replaces this one, before readers can see that. */
  RefreshThrottle throttle = new RefreshThrottle();

  /** Passed on in the same way. */
  Users users = new Users();

  /** The client whose share it counts towards. For the {@link EvictionOrder}, as is its place. */
  String holder = "";

  long place;

  /** In the shared store, a hash of the only client that uses it; 0 if there are more. */
  long soleUser;

  /** Whether it was asked for since eviction last passed over it. */
  volatile boolean isUsed;

  /** Whether the shared store has yet to get it. */
  volatile boolean isUnsent;

  /** Whether it echoes something of its caller, and so must not go to the shared store. */
  volatile boolean isLocalOnly;

  private @Nullable AgedReply lastReply;
  private @Nullable String id;

  CacheEntry(
      String url,
      String scope,
      Audience audience,
      @Nullable String owner,
      Variant variant,
      Reply content,
      long createdAt,
      Freshness freshness,
      long identifierBits) {
    this.url = url;
    this.scope = scope;
    this.audience = audience;
    this.owner = owner;
    this.variant = variant;
    this.content = content;
    this.createdAt = createdAt;
    this.freshness = freshness;
    this.identifierBits = identifierBits;
    // The URL counts twice, as the map may hold an earlier entry's.
    long texts = 2 * weigh(url) + weigh(Objects.requireNonNullElse(content.contentType(), ""));
    for (Map.Entry<String, String> header : content.headers()) {
      texts += weigh(header.getKey()) + weigh(header.getValue());
    }
    texts += variant.names.stream().mapToLong(CacheEntry::weigh).sum();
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
    return Keys.hash(
        scope + (owner != null ? owner : variant.names + variant.valuesHash) + '\n' + url);
  }

  CacheEntry markUsed() {
    if (!isUsed) {
      isUsed = true;
    }
    return this;
  }

  /** Of two entries for anyone: whether they answer the same requests. */
  boolean isSameVariant(CacheEntry other) {
    return scope.equals(other.scope) && variant.isSameAs(other.variant);
  }

  /** {@code failure} is the application's status, or 0 if it was not asked. */
  Reply reply(long now, int failure) {
    long age = (freshness.age() + Math.max(0, now - createdAt)) / 1_000_000;
    if (failure != 0) {
      return reply(age, "weir;fwd=stale;fwd-status=" + failure);
    }
    AgedReply known = lastReply;
    if (known == null || known.age != age) {
      known = new AgedReply(age, reply(age, "weir;hit"));
      lastReply = known;
    }
    return known.reply;
  }

  private Reply reply(long age, String status) {
    return content.withHeader("Age", Long.toString(age)).withHeader("Cache-Status", status);
  }
}
