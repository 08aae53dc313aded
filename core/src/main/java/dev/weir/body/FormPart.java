package dev.weir.body;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One part of a multipart form. */
public final class FormPart {
  private static final Pattern FOLD = Pattern.compile("\r?\n[ \t]");

  private static final Pattern BARE_BREAK = Pattern.compile("\r(?!\n)|(?<!\r)\n");

  /** A name with nothing to decode, and file names that cannot be taken to end elsewhere. */
  private static final Pattern PLAIN_DISPOSITION =
      Pattern.compile(
          "(?i)form-data; *name=(\"[^\"\\\\]*+\"|[\\w.-]++)"
              + "(; *filename\\*?=(\"[^\"]*+(?<!\\\\)\"|[^\";,\\\\]*+)){0,2}");

  private final String head;
  private final Map<String, List<String>> headers = new LinkedHashMap<>();
  private final byte[] body;
  private final int start;
  private final int end;

  FormPart(String head, byte[] body, int start, int end) {
    this.head = head;
    this.body = body;
    this.start = start;
    this.end = end;
    FOLD.matcher(head).replaceAll(" ").lines().forEach(this::addHeader);
  }

  private void addHeader(String line) {
    int colon = line.indexOf(':');
    if (colon > 0) {
      String name = line.substring(0, colon).strip().toLowerCase(Locale.ROOT);
      headers
          .computeIfAbsent(name, key -> new ArrayList<>())
          .add(line.substring(colon + 1).strip());
    }
  }

  /** The name of the field, or an empty text. */
  public String name() {
    List<String> names = parameter("Content-Disposition", "name");
    return names.isEmpty() ? "" : names.get(0);
  }

  public @Nullable String fileName() {
    // RFC 8187: charset'language'name, with percent-escapes.
    for (String extended : parameter("Content-Disposition", "filename*")) {
      String[] pieces = extended.split("'", 3);
      if (pieces.length == 3) {
        return UrlEncoded.unescape(pieces[2], pieces[0]);
      }
    }
    List<String> names = parameter("Content-Disposition", "filename");
    return names.isEmpty() ? null : names.get(0);
  }

  public Collection<String> headerNames() {
    return List.copyOf(headers.keySet());
  }

  public List<String> headers(String name) {
    return List.copyOf(headers.getOrDefault(name.toLowerCase(Locale.ROOT), List.of()));
  }

  public int size() {
    return end - start;
  }

  public InputStream open() {
    return new ByteArrayInputStream(body, start, size());
  }

  /** Whether every parser finds the same name for this part, and no parts within it. */
  boolean isPlain() {
    List<String> lines = headers("Content-Disposition");
    return lines.size() == 1
        && PLAIN_DISPOSITION.matcher(lines.get(0)).matches()
        && !name().contains("=?")
        && !BARE_BREAK.matcher(head).region(1, Math.max(1, head.length() - 1)).find()
        && headers("Content-Type").stream()
            .noneMatch(type -> type.toLowerCase(Locale.ROOT).contains("multipart/"));
  }

  List<String> parameter(String header, String name) {
    List<String> values = new ArrayList<>(1);
    headers(header).forEach(line -> values.addAll(HeaderValue.parameter(line, name)));
    return values;
  }

  /** The charset that this part names for itself, or else the form's. */
  Charset charset(Charset ofForm) {
    List<String> names = parameter("Content-Type", "charset");
    return names.isEmpty() ? ofForm : Charsets.named(names.get(0), ofForm);
  }

  byte[] bytes() {
    return Arrays.copyOfRange(body, start, end);
  }
}
