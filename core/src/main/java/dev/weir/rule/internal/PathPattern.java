package dev.weir.rule.internal;

import static dev.weir.rule.internal.Preconditions.forbid;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A path in a condition. Empty segments, a final slash and a usual welcome file do not count, in
 * the pattern or in the path, since all those spellings reach one handler.
 */
public final class PathPattern {
  /** In {@link #segments()}, stands for any one segment. */
  public static final String ANY = "*";

  /** Bounds the recursion of the rule index, which goes one call deeper for each segment. */
  private static final int MAX_SEGMENTS = 100;

  private static final Pattern VARIABLE = Pattern.compile("\\{[\\w.-]+}");
  private static final Pattern EXTENSION = Pattern.compile("\\*\\.[^/*{}?]+");

  /** As in {@code /:id}, {@code /{id:\d+}}, {@code /<int:id>} and {@code /[id]}. */
  private static final Pattern UNSUPPORTED_VARIABLE =
      Pattern.compile("/(?::|\\{(?=[\\w-]++:)|<(?:\\w++:)?|\\[(?=\\w++]))([A-Za-z_][\\w-]*+)");

  /**
   * Leaves alone the signs of ordinary paths, as {@code /$batch}, {@code /Items(1)} and {@code
   * /c++}.
   */
  private static final Pattern UNSUPPORTED_PATTERN =
      Pattern.compile(
          "[\\[\\]|\\\\^<>]|\\.[*+]|\\([./:]|\\?(?!\\w)|\\$$|/\\.\\.\\.$|\\{(\\.\\.\\.\\w+|\\w+\\.\\.\\.)}");

  private final String text;
  private final String[] segments;
  private final List<String> variables;
  private final boolean coversBelow;
  private final @Nullable String extension;

  PathPattern(String text) {
    this.text = text;
    if (EXTENSION.matcher(text).matches()) {
      segments = new String[0];
      variables = List.of();
      coversBelow = true;
      extension = text.substring(1);
      return;
    }
    if (!text.startsWith("/")) {
      throw InvalidValueException.suggesting("a path begins with /", "/" + text);
    }
    forbid(text.contains("?"), "a path has no query; add a term such as query:page=1");
    var written = new ArrayList<>(Arrays.asList(text.split("/")));
    written.removeIf(String::isEmpty);
    forbid(written.size() > MAX_SEGMENTS, "a path has at most " + MAX_SEGMENTS + " segments");
    coversBelow = text.endsWith("/*") || text.endsWith("/**");
    if (coversBelow || endsInWelcomeFile(text)) {
      written.remove(written.size() - 1);
    }
    segments = written.stream().map(PathPattern::segment).toArray(String[]::new);
    variables =
        written.stream().map(s -> s.startsWith("{") ? s.substring(1, s.length() - 1) : "").toList();
    extension = null;
  }

  /** Fails for a glob, a regular expression or another router's variable, which match nothing. */
  public static void checkSyntax(String text) {
    Matcher variable = UNSUPPORTED_VARIABLE.matcher(text);
    if (variable.find()) {
      throw InvalidValueException.suggesting(
          "a variable is a name in braces, with no type or pattern, and stands for one whole segment",
          "{" + variable.group(1) + "}");
    }
    forbid(
        UNSUPPORTED_PATTERN.matcher(text).find(),
        "a path is no regular expression or glob: write {name} for any one segment, /api/* for all"
            + " below /api, and a comma between several paths. A path that is meant as it stands goes"
            + " in double quotes, or has its signs escaped as in a URL");
  }

  private static String segment(String written) {
    if (written.equals(ANY) || VARIABLE.matcher(written).matches()) {
      return ANY;
    }
    forbid(
        written.matches(".*[*{}].*"),
        "* and {name} each stand for one whole segment, and ** comes last; for an extension"
            + " below a path write two terms, as /reports/* *.pdf");
    if (written.matches(":\\w+")) {
      throw InvalidValueException.suggesting(
          "a variable is written in braces", "{" + written.substring(1) + "}");
    }
    forbid(
        written.equals(".") || written.equals("..") || written.contains(";"),
        "containers take . and .. and ;parameters out of a path");
    forbid(
        written.matches(".*%(?!\\p{XDigit}{2}).*"),
        "a % in a path begins an escape; write %25 for the sign");
    return URLDecoder.decode(written.replace("+", "%2B"), UTF_8);
  }

  static boolean endsInWelcomeFile(String path) {
    return path.endsWith("/index.html")
        || path.endsWith("/index.jsp")
        || path.endsWith("/index.htm");
  }

  /** Where the segment at or after {@code from} begins; the path's length if there is none. */
  public static int segmentStart(String path, int from) {
    int start = from;
    while (start < path.length() && path.charAt(start) == '/') {
      start++;
    }
    return start;
  }

  /** Where the segment that begins at {@code start} ends. */
  public static int segmentEnd(String path, int start) {
    int slash = path.indexOf('/', start);
    return slash < 0 ? path.length() : slash;
  }

  /** The segments that a path must begin with. */
  public List<String> segments() {
    return List.of(segments);
  }

  boolean isExtension() {
    return extension != null;
  }

  boolean matchesAll() {
    return coversBelow && segments.length == 0 && extension == null;
  }

  boolean matches(String path) {
    if (extension != null) {
      int end = path.length();
      while (end > 0 && path.charAt(end - 1) == '/') {
        end--;
      }
      return path.startsWith(extension, end - extension.length());
    }
    int start = segmentStart(path, 0);
    for (String segment : segments) {
      int end = segmentEnd(path, start);
      boolean same = end - start == segment.length() && path.startsWith(segment, start);
      if (end == start || !(same || segment.equals(ANY))) {
        return false;
      }
      start = segmentStart(path, end);
    }
    return coversBelow || start == path.length();
  }

  boolean declares(String variable) {
    return variables.contains(variable);
  }

  /** What a path that matches has in the place of {@code {variable}}. */
  @Nullable String read(String variable, String path) {
    int index = variables.indexOf(variable);
    if (index < 0) {
      return null;
    }
    int start = segmentStart(path, 0);
    for (int i = 0; i < index; i++) {
      start = segmentStart(path, segmentEnd(path, start));
    }
    return path.substring(start, segmentEnd(path, start));
  }

  @Override
  public String toString() {
    return text;
  }
}
