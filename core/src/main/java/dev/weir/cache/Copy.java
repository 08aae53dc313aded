package dev.weir.cache;

import dev.weir.http.Reply;
import dev.weir.http.Request;
import java.util.Arrays;
import java.util.Objects;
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
  private final int version;
  private byte[] bytes = EMPTY;
  private int length;
  private int expected = FIRST_ROOM;
  private volatile boolean isOver;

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
    this.version = cache.memory.version(url);
  }

  /** Whether it has been kept or given up. */
  public boolean isOver() {
    return isOver;
  }

  /** Notes who the caller has turned out to be. */
  public void see(Request request) {
    asker.see(request);
  }

  /** Notes that who the caller is to the handler has not been seen. */
  public void doubt() {
    asker.doubt();
  }

  /** Gives up on a response that cannot be kept, as early as its head shows that. */
  public synchronized void check(Head head) {
    if (!isOver) {
      check(head, new Terms(head));
    }
  }

  private void check(Head head, Terms terms) {
    String obstacle = terms.obstacle();
    if (head.status() != 200 || Terms.words(asker.headers("cache-control")).contains("no-store")) {
      giveUp(null);
    } else if (obstacle != null) {
      giveUp(obstacle);
    } else if (common(terms) == null && !isForOwner()) {
      giveUp(whyForNobody(terms));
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
    boolean isShared = route.settings.hasShared() && !terms.isPrivate() && asker.isAnonymous();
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
    if (asker.isInDoubt() && !terms.isPrivate()) {
      return "the caller may have been signed in behind Weir's filter; map LastFilter behind all others to show that it was not";
    }
    return terms.isPrivate()
        ? "the response says Cache-Control: private"
        : "the response was made for a signed-in caller or a session, and does not say Cache-Control: public";
  }

  public synchronized void write(byte[] source, int offset, int count) {
    if (!isOver && (count <= bytes.length - length || grow((long) length + count))) {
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

  /** Keeps the response, whose body has been written to its end, if it may be kept. */
  public synchronized void keep(Head head) {
    if (isOver) {
      return;
    }
    var terms = new Terms(head);
    check(head, terms);
    if (isOver) {
      return;
    }
    // A body that went round the front end looks like an empty one.
    if (length == 0 || (head.length() >= 0 && head.length() != length)) {
      giveUp("the body was empty, or not as long as its Content-Length");
      return;
    }
    Reply content;
    try {
      byte[] body = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
      content = Reply.replay(head.contentType(), terms.headers(), body);
    } catch (IllegalArgumentException e) {
      giveUp("a header of the response holds a control character");
      return;
    }
    end();
    Variant variant = Variant.of(terms.varies(isNegotiated(content)), asker, cache.disguise);
    store(content, variant, common(terms));
    route.complaint.withdraw();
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

  private void store(Reply content, Variant variant, @Nullable Audience common) {
    Memory memory = cache.memory;
    long now = cache.time.steady();
    if (common != Audience.PUBLIC && isForOwner()) {
      var entry = new Entry(url, route.scope, Audience.OWNER, owner, variant, content, born);
      memory.keep(entry, version, now);
    }
    if (common == null) {
      return;
    }
    var entry = new Entry(url, route.scope, common, null, variant, content, born);
    entry.isUnsent = true;
    // A copy that was taken for its caller's sake has not waited for this entry's turn.
    Entry rival =
        owner == null || (renewed != null && renewed.owner == null) ? null : memory.rival(entry);
    if ((rival == null || rival.pace.take(now, route.refresh))
        && memory.keep(entry, version, now)
        && cache.shelving != null) {
      cache.shelving.send(url);
    }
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
      route.complaint.make(reason);
    }
  }

  private void end() {
    isOver = true;
    if (bytes.length > 0) {
      cache.memory.release(bytes.length);
      bytes = EMPTY;
    }
  }
}
