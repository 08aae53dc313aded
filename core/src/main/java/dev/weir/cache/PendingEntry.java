package dev.weir.cache;

import static java.util.stream.Collectors.toMap;

import dev.weir.cache.OrdinaryHeaders.Category;
import dev.weir.http.Reply;
import dev.weir.spi.ResponseListener.Head;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A response that is being recorded, and may become a cache entry.
 *
 * <p>The front end passes in the body as it is written, and the head whenever it knows it.
 * Recording stops as soon as the response proves uncacheable or too large. At the end, {@link
 * #complete} decides who may be given the response, and stores an entry for its caller, one for
 * anyone, or both. The buffer counts against {@code cache-size}. No method throws, or delays the
 * response.
 */
public final class PendingEntry {
  private static final byte[] EMPTY = {};
  private static final int INITIAL_CAPACITY = 1024;

  private final RuleCache rule;
  private final Cache cache;
  private final String url;
  private final CallerIdentity identity;
  private final String client;
  private final @Nullable String owner;

  /** The entry that this one replaces, and whose throttle has given it a permit. */
  private final @Nullable CacheEntry replaces;

  private final long createdAt;
  private final long createdSinceEpoch;
  private final long version;
  private byte[] bytes = EMPTY;
  private int length;
  private int expected = INITIAL_CAPACITY;
  private volatile boolean isOver;
  private boolean awaitsHead;

  PendingEntry(RequestSnapshot request, @Nullable CacheEntry replaces, long now) {
    this.rule = request.rule();
    this.cache = rule.cache;
    this.url = request.url();
    this.identity = request.identity();
    this.client = request.client();
    this.owner = request.owner();
    this.replaces = replaces;
    this.createdAt = now;
    this.createdSinceEpoch = cache.time.epoch(now);
    this.version = cache.local.version();
  }

  /** Whether it has been stored or abandoned. */
  public boolean isOver() {
    return isOver;
  }

  /** Abandons a response that cannot be cached, as soon as its head shows that. */
  public synchronized void check(Head head) {
    if (!isOver) {
      check(head, new Cacheability(head, createdSinceEpoch));
    }
  }

  private void check(Head head, Cacheability cacheability) {
    String whyUncacheable = cacheability.whyUncacheable();
    if (head.status() != 200) {
      abandon(null);
    } else if (whyUncacheable != null) {
      abandon(whyUncacheable);
    } else if (widerAudience(cacheability) == null && !isForOwner()) {
      rule.warning.log(() -> whyNoAudience(cacheability));
      abandon(null);
    } else if (head.length() > cache.local.maxEntryBytes) {
      abandonAsTooLarge();
    } else if (head.length() > 0) {
      expected = (int) head.length();
    }
  }

  /** Who besides its caller may be given the response; null for nobody. */
  private @Nullable Audience widerAudience(Cacheability cacheability) {
    if (cacheability.isPublic()) {
      return Audience.PUBLIC;
    }
    boolean isShared =
        rule.settings.hasShared()
            && !cacheability.isPrivate()
            && !identity.hasOtherSession()
            && identity.isAnonymousExcept(cacheability.varyNames(List.of()));
    return isShared ? Audience.SHARED : null;
  }

  private boolean isForOwner() {
    return owner != null && !identity.hasHiddenIdentity();
  }

  private String whyNoAudience(Cacheability cacheability) {
    if (rule.settings.hasOwn()) {
      return owner == null
          ? "this server hides addresses or certificates, so callers cannot be told apart"
          : "the caller was signed in after the rule, by nothing that the request's headers show";
    }
    if (cacheability.isPrivate()) {
      return "the response says Cache-Control: private";
    }
    return identity.isSignedIn() || identity.hasOtherSession()
        ? "the caller was signed in, had a session or may have had a client certificate, and the response"
            + " does not say Cache-Control: public"
        : NothingCachedWarning.ofIdentifiers(
            identity.identifiers(cacheability.varyNames(List.of())));
  }

  public synchronized void write(byte[] source, int offset, int count) {
    if (!isOver && !awaitsHead && (count <= bytes.length - length || grow((long) length + count))) {
      System.arraycopy(source, offset, bytes, length, count);
      length += count;
    }
  }

  private boolean grow(long needed) {
    int max = cache.local.maxEntryBytes;
    int capacity = (int) Math.min(max, Math.max(needed, Math.max(expected, 2L * bytes.length)));
    if (needed > max) {
      abandonAsTooLarge();
    } else if (!cache.local.reserve(client, bytes.length, capacity - bytes.length)) {
      abandon(null);
    } else {
      bytes = Arrays.copyOf(bytes, capacity);
    }
    return !isOver;
  }

  /** Forgets the bytes so far, after the response's buffer was reset. */
  public synchronized void restart() {
    length = 0;
  }

  /**
   * The body is complete, but {@link #complete} may come after the request's end. The reserved
   * bytes are released now, so that none leak if the server never reports the final head.
   */
  public synchronized void awaitHead() {
    release();
    awaitsHead = true;
  }

  /** Abandons the entry, unless it only waits for the head. */
  public synchronized void requestEnded() {
    if (!awaitsHead) {
      abandon(null);
    }
  }

  /** Stores the response, whose body is complete, if it may be cached. */
  public synchronized void complete(Head head) {
    if (isOver) {
      return;
    }
    var cacheability = new Cacheability(head, createdSinceEpoch);
    check(head, cacheability);
    if (isOver) {
      return;
    }
    // A body that bypassed the front end's wrapper looks like an empty one.
    if (length == 0 || (head.length() >= 0 && head.length() != length)) {
      abandon("the body was empty, or not as long as its Content-Length");
      return;
    }
    byte[] body = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
    Reply content;
    try {
      content = Reply.replay(head.contentType(), cacheability.headers(), body);
    } catch (IllegalArgumentException e) {
      abandon("a header of the response holds a control character");
      return;
    }
    var search = new ResponseSearch(content.headers(), body);
    if (hasAny(search, cacheability.outerNonces())) {
      abandon(
          "the page may hold a nonce of the Content-Security-Policy of a filter that also runs for a replay,"
              + " and would then set another; set the policy behind Weir");
      return;
    }
    end();
    store(content, cacheability, search);
    rule.warning.suppress();
  }

  private static boolean hasAny(ResponseSearch search, Set<String> texts) {
    return !search.find(texts.stream().collect(toMap(t -> t, ResponseSearch::forText))).isEmpty();
  }

  /**
   * Whether the URL has a recent entry of another content type. JAX-RS and Spring choose one by
   * {@code Accept} and send no {@code Vary}, so one caller's XML would replace everyone's JSON.
   */
  private boolean isNegotiated(Reply content) {
    return Arrays.stream(cache.local.forAnyone(url))
        .filter(
            other -> other.scope.equals(rule.scope) && createdAt - other.createdAt <= rule.maxStale)
        .anyMatch(other -> !Objects.equals(other.content.contentType(), content.contentType()));
  }

  private void store(Reply content, Cacheability cacheability, ResponseSearch search) {
    LocalCache local = cache.local;
    long now = cache.time.steady();
    Audience wider = widerAudience(cacheability);
    List<String> impliedVary = new ArrayList<>(identity.names(Category.ORIGINAL_URL));
    if (isNegotiated(content)) {
      impliedVary.add("accept");
    }
    if (wider != Audience.PUBLIC && isForOwner()) {
      local.put(entry(Audience.OWNER, content, cacheability, impliedVary), client, version, now);
    }
    if (wider == null) {
      return;
    }
    Set<String> echoed =
        wider == Audience.PUBLIC ? Set.of() : EchoedHeaders.in(search, identity, url);
    if (search.hasGivenUp()) {
      rule.warning.logUnsearchable();
    }
    impliedVary.addAll(echoed);
    CacheEntry entry = entry(wider, content, cacheability, impliedVary);
    entry.isLocalOnly = !echoed.isEmpty();
    entry.isUnsent = !entry.isLocalOnly;
    // A response that was recorded for its owner has not yet passed the throttle of the entry for
    // anyone.
    CacheEntry replaced =
        owner == null || (replaces != null && replaces.owner == null)
            ? null
            : local.sameVariant(entry);
    if ((replaced == null || replaced.throttle.tryAcquire(now, rule.refresh))
        && local.put(entry, client, version, now)
        && cache.remote != null) {
      cache.remote.putLater(url, client);
    }
  }

  /** {@code impliedVary} is what the response varies by without saying so. */
  private CacheEntry entry(
      Audience audience, Reply content, Cacheability cacheability, List<String> impliedVary) {
    var entry =
        new CacheEntry(
            url,
            rule.scope,
            audience,
            audience == Audience.OWNER ? owner : null,
            Variant.of(cacheability.varyNames(impliedVary), identity, cache.storeHash),
            content,
            createdAt,
            cacheability.freshness(),
            audience == Audience.PUBLIC ? identity.identifierBits(List.of()) : 0);
    entry.users.add(client);
    return entry;
  }

  private void abandonAsTooLarge() {
    cache.tooLarge.add(url, client, cache.time.steady());
    abandon("the body is larger than cache-entry-size");
  }

  /** Stops recording. Give a reason only if the operator can do something about it. */
  public synchronized void abandon(@Nullable String reason) {
    if (isOver) {
      return;
    }
    end();
    if (replaces != null) {
      replaces.throttle.refund(rule.refresh);
    }
    if (reason != null) {
      rule.warning.log(() -> reason);
    }
  }

  private void end() {
    isOver = true;
    release();
    bytes = EMPTY;
  }

  private void release() {
    if (bytes.length > 0 && !awaitsHead) {
      cache.local.release(client, bytes.length);
    }
  }
}
