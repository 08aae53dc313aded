package dev.weir.rule.internal;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The paths of a condition or of a container's mapping, so that they can be compared before any
 * request has come.
 *
 * @param coversBelow whether a path may go on after the segments
 * @param extension what a path ends in, as {@code .pdf}
 */
public record PathSet(List<String> segments, boolean coversBelow, @Nullable String extension) {

  /** The paths of a condition, whatever else it asks of a request. */
  public static PathSet of(CompiledCondition condition) {
    PathPattern path = condition.path;
    PathPattern extension = condition.extension;
    return new PathSet(
        condition.segments(),
        path == null || path.toString().matches(".*/\\*\\*?"),
        extension == null ? null : extension.toString().substring(1));
  }

  /** The paths of a {@code url-pattern} or a WebSocket endpoint; all, for an unknown syntax. */
  public static PathSet ofMapping(String pattern) {
    if (!pattern.isEmpty() && !pattern.startsWith("/")) {
      return new PathSet(List.of(), true, pattern.startsWith("*.") ? pattern.substring(1) : null);
    }
    boolean coversBelow = pattern.endsWith("/*");
    List<String> segments =
        Stream.of(pattern.substring(0, pattern.length() - (coversBelow ? 1 : 0)).split("/"))
            .filter(segment -> !segment.isEmpty())
            .map(segment -> segment.startsWith("{") ? PathPattern.ANY : segment)
            .toList();
    return new PathSet(segments, coversBelow, null);
  }

  /** Whether a condition holds for all requests on its paths. */
  public static boolean isAllOf(CompiledCondition condition) {
    return condition.method == null && !condition.hasTerms();
  }

  /** Whether a condition's method lets a WebSocket's handshake in. */
  public static boolean allowsHandshake(CompiledCondition condition) {
    String method = condition.method;
    return method == null || method.equals("GET") || method.equals("CONNECT");
  }

  /** Whether a condition asks for a header, as one that matches only handshakes would. */
  public static boolean readsHeader(CompiledCondition condition) {
    return condition.sources().anyMatch(source -> source.kind().equals("header"));
  }

  /** Whether a condition's path is written as a directory's, or as its welcome file. */
  public static boolean isDirectory(CompiledCondition condition) {
    String path = String.valueOf(condition.path);
    return path.endsWith("/") || PathPattern.endsInWelcomeFile(path);
  }

  /** The files in the directory that this is. */
  public PathSet files() {
    return new PathSet(
        Stream.concat(segments.stream(), Stream.of(PathPattern.ANY)).toList(), false, extension);
  }

  /** Whether these are files' paths, as those of {@code *.jsp} and {@code /start.do} are. */
  public boolean isOfFiles() {
    return extension != null || (!coversBelow && last().contains("."));
  }

  /** The last segment, or an empty text. */
  public String last() {
    return segments.isEmpty() ? "" : segments.get(segments.size() - 1);
  }

  /** Whether some path is in both. */
  public boolean overlaps(PathSet other) {
    for (int i = 0; i < Math.min(segments.size(), other.segments.size()); i++) {
      if (!fits(i, other) && !other.fits(i, this)) {
        return false;
      }
    }
    return mayEndAs(other) && other.mayEndAs(this);
  }

  private boolean mayEndAs(PathSet other) {
    if (!coversBelow && segments.size() < other.segments.size()) {
      return false;
    }
    String wanted = other.extension;
    if (wanted == null) {
      return true;
    }
    return extension != null
        ? extension.endsWith(wanted) || wanted.endsWith(extension)
        : coversBelow || last().equals(PathPattern.ANY) || last().endsWith(wanted);
  }

  /** Whether each of the other's paths is one of these. */
  public boolean covers(PathSet other) {
    boolean hasLength =
        coversBelow
            ? segments.size() <= other.segments.size()
            : !other.coversBelow && segments.size() == other.segments.size();
    if (!hasLength) {
      return false;
    }
    for (int i = 0; i < segments.size(); i++) {
      if (!fits(i, other)) {
        return false;
      }
    }
    String ending =
        other.extension != null ? other.extension : other.coversBelow ? "" : other.last();
    return extension == null || ending.endsWith(extension);
  }

  private boolean fits(int index, PathSet other) {
    String segment = segments.get(index);
    return segment.equals(PathPattern.ANY) || segment.equals(other.segments.get(index));
  }
}
