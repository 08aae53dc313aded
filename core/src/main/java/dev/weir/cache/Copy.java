package dev.weir.cache;

import static java.util.stream.Collectors.toMap;

import dev.weir.cache.OrdinaryHeaders.Kind;
import dev.weir.http.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One response on its way into the cache. Nothing here throws, or holds the response up. */
public final class Copy {
  private static final byte[] EMPTY = {};
  private static final int FIRST_ROOM = 1024;

  private final Cache.Route route;
  private final Cache cache;
  private final String url;
  private final Asker asker;
  private final @Nullable String owner;

  /** The entry whose turn to be renewed this copy has taken. */
  private final @Nullable Entry renewed;

  private final long born;
  private final long bornSinceEpoch;
  private final long version;
  private byte[] bytes = EMPTY;
  private int length;
  private int expected = FIRST_ROOM;
  private volatile boolean isOver;
  private boolean awaitsHead;

  Copy(
      Cache.Route route,
      String url,
      Asker asker,
      @Nullable String owner,
      @Nullable Entry renewed,
      long now) {
    this.route = route;
    this.cache = route.cache;
    this.url = url;
    this.asker = asker;
    this.owner = owner;
    this.renewed = renewed;
    this.born = now;
    this.bornSinceEpoch = cache.time.epoch(now);
    this.version = cache.memory.version();
  }

  /** Whether it has been kept or given up. */
  public boolean isOver() {
    return isOver;
  }

  /** Gives up on a response that cannot be kept, as early as its head shows that. */
  public synchronized void check(Head head) {
    if (!isOver) {
      check(head, new Terms(head, bornSinceEpoch));
    }
  }

  private void check(Head head, Terms terms) {
    String obstacle = terms.obstacle();
    if (head.status() != 200) {
      giveUp(null);
    } else if (obstacle != null) {
      giveUp(obstacle);
    } else if (common(terms) == null && !isForOwner()) {
      route.complaint.make(() -> whyForNobody(terms));
      giveUp(null);
    } else if (head.length() > cache.memory.entrySize()) {
      giveUpAsTooLarge();
    } else if (head.length() > 0) {
      expected = (int) head.length();
    }
  }

  /** Whom the response is for beyond its caller, if anyone. */
  private @Nullable Audience common(Terms terms) {
    if (terms.isPublic()) {
      return Audience.PUBLIC;
    }
    boolean isShared =
        route.settings.hasShared()
            && !terms.isPrivate()
            && !asker.hasOtherSession()
            && asker.isAnonymousBut(terms.varies(List.of()));
    return isShared ? Audience.SHARED : null;
  }

  private boolean isForOwner() {
    return owner != null && !asker.hasHiddenIdentity();
  }

  private String whyForNobody(Terms terms) {
    if (route.settings.hasOwn()) {
      return owner == null
          ? "this server hides addresses or certificates, so callers cannot be told apart"
          : "the caller was signed in after the rule, by nothing that the request's headers show";
    }
    if (terms.isPrivate()) {
      return "the response says Cache-Control: private";
    }
    return asker.isSignedIn() || asker.hasOtherSession()
        ? "the caller was signed in, had a session or may have had a client certificate, and the response"
            + " does not say Cache-Control: public"
        : Complaint.ofIdentifiers(asker.identifiers(terms.varies(List.of())));
  }

  public synchronized void write(byte[] source, int offset, int count) {
    if (!isOver && !awaitsHead && (count <= bytes.length - length || grow((long) length + count))) {
      System.arraycopy(source, offset, bytes, length, count);
      length += count;
    }
  }

  private boolean grow(long needed) {
    int most = cache.memory.entrySize();
    int room = (int) Math.min(most, Math.max(needed, Math.max(expected, 2L * bytes.length)));
    if (needed > most) {
      giveUpAsTooLarge();
    } else if (!cache.memory.reserve(room - bytes.length)) {
      giveUp(null);
    } else {
      bytes = Arrays.copyOf(bytes, room);
    }
    return !isOver;
  }

  /** Forgets the bytes so far, which the response has taken back. */
  public synchronized void restart() {
    length = 0;
  }

  /**
   * The body is whole, and {@link #keep} may follow the request's end. The copy gives its room back
   * now, so that none is lost if the server never tells the final head.
   */
  public synchronized void awaitHead() {
    release();
    awaitsHead = true;
  }

  /** Gives up, unless it only waits for the head. */
  public synchronized void requestEnded() {
    if (!awaitsHead) {
      giveUp(null);
    }
  }

  /** Keeps the response, whose body has been written to its end, if it may be kept. */
  public synchronized void keep(Head head) {
    if (isOver) {
      return;
    }
    var terms = new Terms(head, bornSinceEpoch);
    check(head, terms);
    if (isOver) {
      return;
    }
    // A body that went round the front end looks like an empty one.
    if (length == 0 || (head.length() >= 0 && head.length() != length)) {
      giveUp("the body was empty, or not as long as its Content-Length");
      return;
    }
    byte[] body = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
    Reply content;
    try {
      content = Reply.replay(head.contentType(), terms.headers(), body);
    } catch (IllegalArgumentException e) {
      giveUp("a header of the response holds a control character");
      return;
    }
    var search = new ResponseSearch(content.headers(), body);
    if (hasAny(search, terms.noncesInFront())) {
      giveUp(
          "the page holds a nonce of the Content-Security-Policy of a filter that also runs for a replay,"
              + " and would then set another; set the policy behind Weir");
      return;
    }
    end();
    store(content, terms, search);
    route.complaint.withdraw();
  }

  private static boolean hasAny(ResponseSearch search, Set<String> texts) {
    return !search.find(texts.stream().collect(toMap(t -> t, ResponseSearch::forText))).isEmpty();
  }

  /**
   * Whether the URL has lately given another type. JAX-RS and Spring choose one by {@code Accept}
   * and send no {@code Vary}, so one caller's XML would replace everyone's JSON.
   */
  private boolean isNegotiated(Reply content) {
    return Arrays.stream(cache.memory.common(url))
        .filter(other -> other.scope.equals(route.scope) && born - other.born <= route.maxStale)
        .anyMatch(other -> !Objects.equals(other.content.contentType(), content.contentType()));
  }

  private void store(Reply content, Terms terms, ResponseSearch search) {
    Memory memory = cache.memory;
    long now = cache.time.steady();
    Audience common = common(terms);
    List<String> unsaid = new ArrayList<>(asker.names(Kind.ORIGINAL_URL));
    if (isNegotiated(content)) {
      unsaid.add("accept");
    }
    if (common != Audience.PUBLIC && isForOwner()) {
      memory.keep(entry(Audience.OWNER, content, terms, unsaid), version, now);
    }
    if (common == null) {
      return;
    }
    Set<String> echoes = common == Audience.PUBLIC ? Set.of() : Echoes.in(search, asker, url);
    unsaid.addAll(echoes);
    Entry entry = entry(common, content, terms, unsaid);
    entry.isLocal = !echoes.isEmpty();
    entry.isUnsent = !entry.isLocal;
    // A copy that was taken for its caller's sake has not waited for this entry's turn.
    Entry rival =
        owner == null || (renewed != null && renewed.owner == null) ? null : memory.rival(entry);
    if ((rival == null || rival.pace.take(now, route.refresh))
        && memory.keep(entry, version, now)
        && cache.shelving != null) {
      cache.shelving.send(url);
    }
  }

  /** {@code unsaid} is what the response varies by without saying so. */
  private Entry entry(Audience audience, Reply content, Terms terms, List<String> unsaid) {
    return new Entry(
        url,
        route.scope,
        audience,
        audience == Audience.OWNER ? owner : null,
        Variant.of(terms.varies(unsaid), asker, cache.disguise),
        content,
        born,
        terms.freshness(),
        audience == Audience.PUBLIC ? asker.identifierBits(List.of()) : 0);
  }

  private void giveUpAsTooLarge() {
    cache.tooLarge.add(url, cache.time.steady());
    giveUp("the body is larger than cache-entry-size");
  }

  /** Keeps nothing. A reason is one that the operator can do something about. */
  public synchronized void giveUp(@Nullable String reason) {
    if (isOver) {
      return;
    }
    end();
    if (renewed != null) {
      renewed.pace.giveBack(route.refresh);
    }
    if (reason != null) {
      route.complaint.make(() -> reason);
    }
  }

  private void end() {
    isOver = true;
    release();
    bytes = EMPTY;
  }

  private void release() {
    if (bytes.length > 0 && !awaitsHead) {
      cache.memory.release(bytes.length);
    }
  }
}
