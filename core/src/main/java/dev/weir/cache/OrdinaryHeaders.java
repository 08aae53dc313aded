package dev.weir.cache;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The request headers of an ordinary first visit, directly or through a usual proxy. Nobody signs
 * in with these. A name ends in {@code *} only where no identity header begins in the same way.
 * {@code docs/cache.md} has the same list.
 */
final class OrdinaryHeaders {
  enum Category {
    /** It differs between the requests of one caller. */
    PER_REQUEST(
        """
        Cache-Control Pragma Range If-Range If-Match If-None-Match If-Modified-Since
        If-Unmodified-Since Connection Keep-Alive TE Upgrade HTTP2-Settings X-HTTP2-* Priority
        Content-Length Early-Data Sec-Fetch-* Upgrade-Insecure-Requests
        X-Request-Id X-Correlation-Id Request-Id X-Request-Start X-Queue-Start Connect-Time
        Total-Route-Time traceparent tracestate b3 X-B3-* uber-trace-id X-OT-Span-Context
        sentry-trace newrelic X-Datadog-* X-Dynatrace X-Instana-* elastic-apm-traceparent sw8
        grpc-trace-bin X-Amzn-Trace-Id X-Amz-Cf-Id X-Cloud-Trace-Context CF-Ray CF-Request-Id
        X-Timer X-Varnish Akamai-GRN X-Azure-Ref X-AppGW-Trace-Id X-ARR-Log-Id X-Client-Port
        X-Envoy-Attempt-Count X-Envoy-Expected-Rq-Timeout-Ms X-Envoy-Is-Timeout-Retry
        X-Trace-Id X-Unique-ID Request-Context"""),

    /** Many callers send the same. */
    COMMON(
        """
        Host Accept Accept-Charset Accept-Encoding Accept-Language Content-Type Origin DNT
        X-Requested-With Sec-CH-* Sec-GPC Sec-Purpose Sec-Speculation-Tags Sec-Browsing-Topics
        Sec-MS-GEC* Purpose X-Purpose X-Moz Alt-Used Available-Dictionary Save-Data Device-Memory
        DPR Width Viewport-Width Downlink ECT RTT A-IM AMP-Cache-Transform
        Via CDN-Loop Max-Forwards Proxy-Connection Surrogate-Capability X-NginX-Proxy X-Scheme
        X-Forwarded-Host X-Forwarded-Proto X-Forwarded-Protocol X-Forwarded-Scheme X-Forwarded-Ssl
        X-Forwarded-Port X-Forwarded-Prefix X-Forwarded-Server X-Forwarded-TlsVersion
        X-Envoy-Internal X-Envoy-Decorator-Operation X-Amzn-TLS-Version X-Amzn-TLS-Cipher-Suite
        CloudFront-Forwarded-Proto CloudFront-Is-* CloudFront-Viewer-Country* CloudFront-Viewer-ASN
        CloudFront-Viewer-Time-Zone CloudFront-Viewer-Metro-Code CloudFront-Viewer-HTTP-Version
        CloudFront-Viewer-TLS CloudFront-Viewer-JA* CloudFront-Viewer-Header-*
        CF-Visitor CF-IPCountry CF-IPContinent CF-Region* CF-Metro-Code CF-Timezone CF-Device-Type
        CF-Worker CF-EW-Via CF-Warp-Tag-Id Fastly-FF Fastly-SSL Fastly-Client
        Fastly-Orig-Accept-Encoding Fastly-Temp-XFF Akamai-Origin-Hop X-Akamai-CONFIG-LOG-DETAIL
        X-Akamai-SR-Hop X-Akamai-Device-Characteristics X-Azure-FDID X-Azure-RequestChain
        X-Azure-JA4-Fingerprint X-FD-HealthProbe X-ARR-SSL X-AppService-Proto X-Site-Deployment-Id
        Disguised-Host WAS-Default-Hostname"""),

    /** It holds the caller's address, which a page may repeat. */
    ADDRESS(
        """
        Forwarded X-Forwarded-For X-Original-Forwarded-For X-Real-IP X-Client-IP Client-IP
        True-Client-IP X-Envoy-External-Address CloudFront-Viewer-Address CF-Connecting-IP
        CF-Connecting-IPv6 CF-Pseudo-IPv4 Fastly-Client-IP X-Azure-ClientIP X-Azure-SocketIP"""),

    /** It tells something else of the caller, which a page may repeat. */
    PERSONAL(
        """
        User-Agent Referer From baggage CF-IPCity CF-IPLatitude CF-IPLongitude CF-Postal-Code
        CloudFront-Viewer-City CloudFront-Viewer-Latitude CloudFront-Viewer-Longitude
        CloudFront-Viewer-Postal-Code X-Akamai-Edgescape"""),

    /** It holds the URL from before a proxy's rewriting, so the response varies by it. */
    ORIGINAL_URL(
        """
        X-Original-URL X-Original-URI X-Original-Host X-Forwarded-Uri X-Replaced-Path
        X-Envoy-Original-Path X-Envoy-Original-Host Fastly-Orig-Host X-WAWS-Unencoded-URL""");

    @SuppressWarnings("ImmutableEnumChecker")
    final List<String> names;

    Category(String names) {
      this.names = List.of(names.split("\\s+"));
    }
  }

  private static final Map<String, Category> BY_NAME = new HashMap<>();
  private static final Map<String, Category> BY_PREFIX = new HashMap<>();

  static {
    for (Category category : Category.values()) {
      for (String name : category.names) {
        String key = name.toLowerCase(Locale.ROOT).replace("*", "");
        (name.endsWith("*") ? BY_PREFIX : BY_NAME).put(key, category);
      }
    }
  }

  private OrdinaryHeaders() {}

  /** Takes a name in lower case. Null for a header that may name a caller. */
  static @Nullable Category category(String name) {
    Category category = BY_NAME.get(name);
    if (category != null) {
      return category;
    }
    for (Map.Entry<String, Category> prefix : BY_PREFIX.entrySet()) {
      if (name.startsWith(prefix.getKey())) {
        return prefix.getValue();
      }
    }
    return null;
  }
}
