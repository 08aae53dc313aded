package dev.weir.cache;

import dev.weir.cache.OrdinaryHeaders.Category;
import dev.weir.http.Request;
import dev.weir.rate.Keys;
import dev.weir.rule.internal.CacheIgnore;
import dev.weir.rule.internal.Caller;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Everything in a request that may say who sent it: headers, address, user, session and
 * certificate. It is a copy, taken when the request met the rule, since later filters may change
 * the headers.
 *
 * <p>It answers two questions. Is the caller anonymous, so that its response may be shared? Any
 * header that is not among the {@link OrdinaryHeaders} counts as a possible credential. And is this
 * the same caller as before? Only if the {@link #fingerprint} is the same.
 */
final class CallerIdentity {
  /** A pseudo-header, whose value is the connection's address. */
  static final String PEER = ":peer";

  private static final String COOKIE = "cookie";

  /** Some servers also take a comma for the end of a cookie. */
  private static final Pattern COOKIE_END = Pattern.compile(";|,(?=\\s*+[\\w$.-]++\\s*+=)");

  private final Map<String, List<String>> headers = new TreeMap<>();
  private final CacheIgnore ignored;
  private final String peer;
  private final @Nullable String user;
  private final @Nullable String session;
  private final @Nullable X509Certificate certificate;
  private final boolean mayHaveCertificate;
  private volatile boolean hasOtherUser;
  private volatile boolean hasOtherSession;

  CallerIdentity(Request request, CacheIgnore ignored) {
    for (String name : request.headerNames()) {
      headers.put(name.toLowerCase(Locale.ROOT), List.copyOf(request.headers(name)));
    }
    this.ignored = ignored;
    peer = request.peer();
    user = request.user();
    session = request.session();
    certificate = request.certificate();
    mayHaveCertificate = certificate != null || !request.knowsCertificate();
  }

  /** Takes a name in lower case, or {@link #PEER}. */
  List<String> headers(String name) {
    return name.equals(PEER) ? List.of(peer) : headers.getOrDefault(name, List.of());
  }

  /** The names of its headers of this category, less those that the rule ignores. */
  List<String> names(Category category) {
    return headers.keySet().stream()
        .filter(name -> OrdinaryHeaders.category(name) == category && !ignored.hasHeader(name))
        .toList();
  }

  /** Its rough size in characters. */
  long size() {
    return headers.values().stream().flatMap(List::stream).mapToLong(s -> 100L + s.length()).sum();
  }

  /** Notes whether the user or the session has changed, as after authentication. */
  void recheck(Request request) {
    if (!Objects.equals(user, request.user())) {
      hasOtherUser = true;
    }
    if (!Objects.equals(session, request.session())) {
      hasOtherSession = true;
    }
  }

  /** Whether it has credentials that no {@code Vary} and no {@code cache-ignore} makes up for. */
  boolean isSignedIn() {
    return user != null
        || hasOtherUser
        || session != null
        || mayHaveCertificate
        || headers.containsKey("authorization");
  }

  /** Whether its session was begun or changed while it was answered. */
  boolean hasOtherSession() {
    return hasOtherSession;
  }

  /** Whether nothing in the request may name its caller, apart from these headers. */
  boolean isAnonymousExcept(List<String> varied) {
    return !isSignedIn() && identifiers(varied).isEmpty();
  }

  /**
   * The cookies and headers that may name the caller, apart from these headers, as {@code
   * cookie:NAME} and {@code header:name}.
   */
  List<String> identifiers(List<String> varied) {
    List<String> found = new ArrayList<>();
    for (String name : headers.keySet()) {
      if (varied.contains(name)) {
        continue;
      }
      if (name.equals(COOKIE)) {
        cookies().forEach(cookie -> found.add("cookie:" + cookieName(cookie)));
      } else if (OrdinaryHeaders.category(name) == null && !ignored.hasHeader(name)) {
        found.add("header:" + name);
      }
    }
    return found;
  }

  /**
   * A bit for each of the {@link #identifiers}, and the lowest for being signed in. Two requests
   * are compared by these, since the names may not go to a shared store.
   */
  long identifierBits(List<String> varied) {
    long bits = isSignedIn() ? 1 : 0;
    for (String identifier : identifiers(varied)) {
      bits |= 2L << Math.floorMod(identifier.hashCode(), 61);
    }
    return bits;
  }

  /** Each as {@code name=value}, less those that the rule ignores. */
  private List<String> cookies() {
    return headers(COOKIE).stream()
        .flatMap(COOKIE_END::splitAsStream)
        .map(String::strip)
        .filter(cookie -> !cookie.isEmpty() && !ignored.hasCookie(cookieName(cookie)))
        .toList();
  }

  /** Without a {@code =}, all of it is a value. */
  private static String cookieName(String cookie) {
    return cookie.substring(0, Math.max(0, cookie.indexOf('='))).strip();
  }

  /**
   * Whether the request got an identity from something that the fingerprint lacks, as with NTLM,
   * where a connection is signed in and its later requests carry nothing.
   */
  boolean hasHiddenIdentity() {
    return (hasOtherUser || hasOtherSession)
        && certificate == null
        && identifiers(List.of()).isEmpty();
  }

  /** A hash that is equal only for the same caller. Null if the server shows too little to tell. */
  @Nullable String fingerprint(Caller caller, String scope, String client) {
    Request request = caller.request();
    if (!request.knowsPeer() || !request.knowsCertificate()) {
      return null;
    }
    var text = new StringBuilder(512).append(scope);
    appendField(text, client);
    String address = caller.addressText();
    appendField(text, address.equals("unknown") ? peer : address);
    appendField(text, user);
    appendField(text, session);
    try {
      appendField(
          text,
          certificate == null
              ? null
              : Base64.getEncoder().encodeToString(certificate.getEncoded()));
    } catch (CertificateEncodingException e) {
      return null;
    }
    headers.forEach(
        (name, all) -> {
          List<String> lines = name.equals(COOKIE) && ignored.hasCookies() ? cookies() : all;
          Category category = OrdinaryHeaders.category(name);
          if (!lines.isEmpty() && category != Category.PER_REQUEST && !ignored.hasHeader(name)) {
            appendField(text.append('\n'), name);
            lines.forEach(
                line ->
                    appendField(
                        text, category == Category.COMMON ? Variant.normalize(line) : line));
          }
        });
    return Keys.hash(text.toString());
  }

  /** Prefixes the length, so that no value can be mistaken for two. */
  static void appendField(StringBuilder text, @Nullable String value) {
    if (value == null) {
      text.append('-');
    } else {
      text.append(value.length()).append(':').append(value);
    }
  }
}
