package dev.weir.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An immutable answer that Weir sends in the application's place. */
public final class Reply {
  private static final byte[] NO_BODY = {};
  private static final Reply PROCEED = new Reply(0, List.of(), null, NO_BODY, false);

  private static final String[] LISTS = {
    "Vary", "Link", "Content-Security-Policy", "Access-Control-Expose-Headers"
  };

  private static final Pattern OF_AN_ANSWER =
      Pattern.compile(
          "(?i)Content-(?!Security).*|ETag|Last-Modified|Expires|Location|Cache-Control|Retry-After|Weir-Fallback");

  private final int status;
  private final List<Map.Entry<String, String>> headers;
  private final @Nullable String contentType;
  private final byte[] body;
  private final boolean isReplay;

  private Reply(
      int status,
      List<Map.Entry<String, String>> headers,
      @Nullable String contentType,
      byte[] body,
      boolean isReplay) {
    this.isReplay = isReplay;
    this.status = status;
    this.headers = headers;
    this.contentType = contentType;
    this.body = body;
  }

  /** A reply without a body. */
  public static Reply of(int status) {
    return PROCEED.withStatus(status);
  }

  /** A reply with a text body, sent as UTF-8. */
  public static Reply of(int status, String contentType, String body) {
    String type = contentType.contains("charset=") ? contentType : contentType + ";charset=utf-8";
    return of(status, type, body.getBytes(UTF_8));
  }

  /** A reply with a copy of these bytes as its body. */
  public static Reply of(int status, String contentType, byte[] body) {
    return new Reply(checked(status), List.of(), printable(contentType), body.clone(), false);
  }

  /**
   * A cached response, with status 200. The array is not copied, and must not change.
   *
   * @param headers with the lines of each together
   * @throws IllegalArgumentException if a header holds a control character
   */
  public static Reply replay(
      @Nullable String contentType, List<Map.Entry<String, String>> headers, byte[] body) {
    return new Reply(
        200,
        headers.stream()
            .map(h -> Map.entry(printable(h.getKey()), printable(h.getValue())))
            .toList(),
        contentType == null ? null : printable(contentType),
        body,
        true);
  }

  /** No reply: the request goes on to the application, marked as degraded. */
  public static Reply proceed() {
    return PROCEED;
  }

  /** Whether a header belongs to one answer, and must go when a reply replaces that answer. */
  public static boolean isOfAnAnswer(String header) {
    return OF_AN_ANSWER.matcher(header).matches();
  }

  /** This reply with another status. */
  public Reply withStatus(int status) {
    return new Reply(checked(status), headers, contentType, body, isReplay);
  }

  /**
   * This reply with one more header.
   *
   * @throws IllegalArgumentException if the name or the value holds a control character
   */
  public Reply withHeader(String name, String value) {
    List<Map.Entry<String, String>> more = new ArrayList<>(headers.size() + 1);
    more.addAll(headers);
    more.add(Map.entry(printable(name), printable(value)));
    return new Reply(status, Collections.unmodifiableList(more), contentType, body, isReplay);
  }

  /** Whether this is a cached response, whose bytes have passed the response filters already. */
  public boolean isReplay() {
    return isReplay;
  }

  /**
   * Writes the headers to a response. Those of a cached response replace the ones that filters have
   * set, as they did the first time, except for lists such as {@code Vary}. All others are added.
   */
  public void writeHeaders(BiConsumer<String, String> set, BiConsumer<String, String> add) {
    for (int i = 0; i < headers.size(); i++) {
      (replaces(i) ? set : add).accept(headers.get(i).getKey(), headers.get(i).getValue());
    }
  }

  private boolean replaces(int index) {
    String name = headers.get(index).getKey();
    if (!isReplay || (index > 0 && headers.get(index - 1).getKey().equalsIgnoreCase(name))) {
      return false;
    }
    for (String list : LISTS) {
      if (list.equalsIgnoreCase(name)) {
        return false;
      }
    }
    return true;
  }

  /** Whether this is {@link #proceed()}. */
  public boolean proceeds() {
    return status == 0;
  }

  public int status() {
    return status;
  }

  public List<Map.Entry<String, String>> headers() {
    return headers;
  }

  public boolean hasHeader(String name) {
    return header(name) != null;
  }

  /** The first value of a header. */
  public @Nullable String header(String name) {
    for (int i = 0; i < headers.size(); i++) {
      if (headers.get(i).getKey().equalsIgnoreCase(name)) {
        return headers.get(i).getValue();
      }
    }
    return null;
  }

  public @Nullable String contentType() {
    return contentType;
  }

  public int contentLength() {
    return body.length;
  }

  /** A copy of the body. */
  public byte[] body() {
    return body.clone();
  }

  public void writeBody(OutputStream out) throws IOException {
    out.write(body);
  }

  private static int checked(int status) {
    if (status < 200 || status > 599) {
      throw new IllegalArgumentException("a status is a number from 200 to 599");
    }
    return status;
  }

  private static String printable(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) != '\t' && Character.isISOControl(text.charAt(i))) {
        throw new IllegalArgumentException("a header cannot hold a control character");
      }
    }
    return text;
  }
}
