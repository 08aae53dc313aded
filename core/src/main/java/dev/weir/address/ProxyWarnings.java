package dev.weir.address;

import dev.weir.http.Request;
import dev.weir.spi.ThrottledLog;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Notices a proxy whose callers are all counted as one, and logs the setting to change. Looking for
 * every header in every request would cost more than the decision, so after the first requests it
 * looks at a sample.
 */
final class ProxyWarnings {
  private static final int FIRST_REQUESTS = 1000;
  private static final int THEN_ONE_IN = 64;

  private static final List<String> USUAL_HEADERS =
      List.of(
          "X-Forwarded-For",
          "Forwarded",
          "X-Real-IP",
          "CF-Connecting-IP",
          "True-Client-IP",
          "X-Client-IP",
          "X-Cluster-Client-IP",
          "Fastly-Client-IP",
          "Fly-Client-IP",
          "X-Azure-ClientIP",
          "X-Appengine-User-IP",
          "X-Envoy-External-Address",
          "X-Original-Forwarded-For",
          "CloudFront-Viewer-Address",
          "WL-Proxy-Client-IP");

  private final String configured;
  private final List<String> headers;

  /**
   * One line for each header and kind of peer, so that a forged header cannot suppress another
   * warning.
   */
  private final Set<String> logged = ConcurrentHashMap.newKeySet();

  // Unsynchronized: a lost update only means a few more checks.
  private int checks;
  private boolean hasSeenConfigured;

  ProxyWarnings(String configured) {
    this.configured = configured;
    this.headers =
        Stream.concat(
                Stream.of(configured),
                USUAL_HEADERS.stream().filter(usual -> !usual.equalsIgnoreCase(configured)))
            .toList();
  }

  /** For a request whose peer is not a trusted proxy. */
  void checkUntrusted(Request request) {
    String header = isDue(request) ? headerWithAnotherClient(request) : null;
    if (header != null && logged.add("untrusted " + header)) {
      warn(
          "Weir ignored %s from %s, which is not in trusted-proxies. If that is your proxy, add it there%s"
              .formatted(
                  header,
                  peer(request),
                  header.equals(configured) ? "" : " and set \"client-ip-header: " + header + '"'));
    }
  }

  /** For a request from a trusted proxy that has named no client in the configured header. */
  void checkTrusted(Request request) {
    if (!isDue(request)) {
      return;
    }
    String header = headerWithAnotherClient(request);
    if (header != null) {
      if (logged.add("trusted " + header)) {
        warn(
            "Weir found no address in %s from the trusted proxy %s, but one in %s. If the proxy writes that header itself, set \"client-ip-header: %3$s\""
                .formatted(configured, peer(request), header));
      }
    } else if (request.header(configured) != null && logged.add("unreadable")) {
      warn(
          "Weir found no address at the end of %s from the trusted proxy %s. Have the proxy add its caller's there, or set client-ip-header to the header that has it"
              .formatted(configured, peer(request)));
    }
  }

  private boolean isDue(Request request) {
    if (!hasSeenConfigured && request.header(configured) != null) {
      hasSeenConfigured = true;
      return true;
    }
    if (checks < FIRST_REQUESTS) {
      checks++;
      return true;
    }
    return ThreadLocalRandom.current().nextInt(THEN_ONE_IN) == 0;
  }

  /** Skips a header whose client is the peer: the container has already applied that one. */
  private @Nullable String headerWithAnotherClient(Request request) {
    for (String header : headers) {
      Address client = request.header(header) == null ? null : farthestHop(request, header);
      if (client != null && !isPeer(client, request)) {
        return header;
      }
    }
    return null;
  }

  private static @Nullable Address farthestHop(Request request, String header) {
    var hops = new HopReader(request.headers(header), header.equalsIgnoreCase("Forwarded"));
    Address farthest = null;
    for (Address hop = hops.next(); hop != null; hop = hops.next()) {
      farthest = hop;
    }
    return farthest;
  }

  private static boolean isPeer(Address address, Request request) {
    Address peer = Address.parse(request.peer());
    return peer != null && peer.high() == address.high() && peer.low() == address.low();
  }

  private static String peer(Request request) {
    return request.peer().replaceAll("[^\\w.:%\\[\\]-]", "?");
  }

  private static void warn(String advice) {
    ThrottledLog.LOG.log(
        Level.WARNING, advice + ": until then, all callers behind it are counted as one.");
  }
}
