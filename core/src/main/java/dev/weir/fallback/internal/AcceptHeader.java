package dev.weir.fallback.internal;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an {@code Accept} header. */
final class AcceptHeader {
  private static final Pattern WEIGHT = Pattern.compile(";\\s*+q=([01](?:\\.\\d{0,3})?)");

  private AcceptHeader() {}

  /** Whether HTML is asked for by name, and ahead of JSON. */
  static boolean prefersHtml(@Nullable String header) {
    String accept = header == null ? "" : header.toLowerCase(Locale.ROOT);
    if (!accept.contains("text/html")) {
      return false;
    }
    if (accept.startsWith("text/html,") && !accept.contains("json")) {
      return true; // as browsers write it
    }
    double html = 0;
    double json = 0;
    double any = 0;
    for (String range : accept.split(",", 64)) {
      Matcher weight = WEIGHT.matcher(range);
      double q = weight.find() ? Double.parseDouble(weight.group(1)) : 1;
      switch (range.split(";", 2)[0].trim()) {
        case "text/html" -> html = q;
        case "application/json", "application/problem+json" -> json = Math.max(json, q);
        case "*/*", "application/*" -> any = Math.max(any, q);
        default -> {}
      }
    }
    return html > json && html >= any;
  }
}
