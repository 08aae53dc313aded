package dev.weir.cache;

import dev.weir.http.Request;
import dev.weir.rate.Keys;
import dev.weir.rule.Caller;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who has sent a request, as it was when it met the rule: later filters may change its headers. */
final class Asker {
  /** These differ between the requests of one caller, and carry no identity. */
  private static final Set<String> INCIDENTAL =
      Set.of(
          """
          cache-control pragma connection keep-alive te upgrade http2-settings priority content-length
          range if-range if-match if-none-match if-modified-since if-unmodified-since
          sec-fetch-dest sec-fetch-mode sec-fetch-site sec-fetch-user upgrade-insecure-requests
          x-request-id x-correlation-id traceparent tracestate x-amzn-trace-id x-cloud-trace-context cf-ray
          b3 x-b3-traceid x-b3-spanid x-b3-parentspanid x-b3-sampled"""
              .split("\\s"));

  /** Nobody signs in with these. */
  private static final Pattern ORDINARY =
      Pattern.compile(
          "host|user-agent|accept(-charset|-encoding|-language)?|sec-ch-.*|dnt|origin|referer|via"
              + "|content-type|x-requested-with|sec-gpc|sec-purpose|save-data"
              + "|forwarded|x-real-ip|x-forwarded-(for|host|proto|port|prefix)");

  private final Map<String, List<String>> headers = new TreeMap<>();
  private final @Nullable String user;
  private final @Nullable String session;
  private final @Nullable X509Certificate certificate;
  private volatile boolean hasChanged;
  private volatile boolean isUnseen;

  Asker(Request request) {
    for (String name : request.headerNames()) {
      headers.put(name.toLowerCase(Locale.ROOT), List.copyOf(request.headers(name)));
    }
    user = request.user();
    session = request.session();
    certificate = request.certificate();
  }

  /** Takes a name in lower case. */
  List<String> headers(String name) {
    return headers.getOrDefault(name, List.of());
  }

  /** Looks again, from further in or later on, where authentication may have run. */
  void see(Request request) {
    if (!Objects.equals(user, request.user()) || !Objects.equals(session, request.session())) {
      hasChanged = true;
    }
  }

  /** Nobody has looked behind the last filter, so any header may have signed the caller in. */
  void doubt() {
    isUnseen = true;
  }

  boolean isInDoubt() {
    return isUnseen && !showsNothing();
  }

  boolean isAnonymous() {
    return user == null
        && session == null
        && !hasChanged
        && !headers.containsKey("authorization")
        && !isInDoubt();
  }

  /**
   * Whether the request got an identity from something that the fingerprint lacks, as with NTLM,
   * where a connection is signed in and its later requests carry nothing.
   */
  boolean hasHiddenIdentity() {
    return hasChanged && showsNothing();
  }

  private boolean showsNothing() {
    return certificate == null
        && headers.keySet().stream()
            .allMatch(name -> INCIDENTAL.contains(name) || ORDINARY.matcher(name).matches());
  }

  /** The same for the same caller only. Null where the server shows too little to tell. */
  @Nullable String fingerprint(Caller caller, String scope, String client) {
    Request request = caller.request();
    if (!request.knowsPeer() || !request.knowsCertificate()) {
      return null;
    }
    var text = new StringBuilder(512).append(scope);
    add(text, client);
    String address = caller.addressText();
    add(text, address.equals("unknown") ? request.peer() : address);
    add(text, user);
    add(text, session);
    try {
      add(
          text,
          certificate == null
              ? null
              : Base64.getEncoder().encodeToString(certificate.getEncoded()));
    } catch (CertificateEncodingException e) {
      return null;
    }
    headers.forEach(
        (name, lines) -> {
          if (!INCIDENTAL.contains(name)) {
            add(text.append('\n'), name);
            lines.forEach(line -> add(text, line));
          }
        });
    return Keys.hash(text.toString());
  }

  /** With its length, so that no value can pose as two. */
  static void add(StringBuilder text, @Nullable String value) {
    if (value == null) {
      text.append('-');
    } else {
      text.append(value.length()).append(':').append(value);
    }
  }
}
