package dev.weir.servlet.support;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads from a servlet request what takes more than one call of the Servlet API. */
public final class ServletRequests {
  private static final String FORWARD = "jakarta.servlet.forward.";
  private static final String ASYNC = "jakarta.servlet.async.";

  private ServletRequests() {}

  /** The container's own request, below all wrappers. */
  public static HttpServletRequest innermost(HttpServletRequest request) {
    HttpServletRequest layer = request;
    while (layer instanceof ServletRequestWrapper wrapper
        && wrapper.getRequest() instanceof HttpServletRequest below) {
      layer = below;
    }
    return layer;
  }

  /** The URL that the client asked for, without the query, whatever a dispatch has made of it. */
  public static String sentUrl(HttpServletRequest request) {
    String url = request.getRequestURL().toString();
    String first = firstDispatch(request);
    return first == null
        ? url
        : url.substring(0, url.length() - request.getRequestURI().length())
            + request.getAttribute(first + "request_uri");
  }

  /** The query string that came with {@link #sentUrl}. */
  public static @Nullable String sentQuery(HttpServletRequest request) {
    String first = firstDispatch(request);
    return first == null
        ? request.getQueryString()
        : (String) request.getAttribute(first + "query_string");
  }

  /** The prefix of the attributes that keep the URL from before any dispatch, if there was one. */
  private static @Nullable String firstDispatch(ServletRequest request) {
    DispatcherType type = request.getDispatcherType();
    if (type == DispatcherType.REQUEST) {
      return null;
    }
    // Where there were both kinds, the present one came second.
    for (String prefix :
        type == DispatcherType.ASYNC ? List.of(FORWARD, ASYNC) : List.of(ASYNC, FORWARD)) {
      if (request.getAttribute(prefix + "request_uri") instanceof String) {
        return prefix;
      }
    }
    return null;
  }

  /** The client's TLS certificate, if it showed one. */
  public static @Nullable X509Certificate certificate(ServletRequest request) {
    Object shown = request.getAttribute("jakarta.servlet.request.X509Certificate");
    return shown instanceof X509Certificate[] chain && chain.length > 0 ? chain[0] : null;
  }

  /** The id of the caller's live session. This makes none. */
  public static @Nullable String sessionId(HttpServletRequest request) {
    HttpSession session = request.getSession(false);
    return session == null ? null : session.getId();
  }

  /** As {@link dev.weir.spi.RequestWithBody#plainBodyLength}. Wrappers may hide the headers. */
  public static long plainBodyLength(HttpServletRequest request) {
    HttpServletRequest own = innermost(request);
    return isHttp1(own) && !isChunked(own) && own.getHeader("Content-Encoding") == null
        ? Math.max(0, own.getContentLengthLong())
        : -1;
  }

  static boolean isHttp1(HttpServletRequest request) {
    return String.valueOf(request.getProtocol()).startsWith("HTTP/1");
  }

  static boolean isChunked(HttpServletRequest request) {
    return request.getHeader("Transfer-Encoding") != null;
  }

  /** Reads the header, as Jetty's ee10 throws in {@code getContentType} for an unknown charset. */
  static @Nullable String contentType(HttpServletRequest request) {
    return request.getHeader("Content-Type");
  }
}
