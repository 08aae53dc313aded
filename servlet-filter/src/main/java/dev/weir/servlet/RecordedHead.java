package dev.weir.servlet;

import dev.weir.spi.ResponseListener;
import dev.weir.spi.ResponseListener.Head;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A response's status and headers as its listener sees them. It records which headers are set
 * behind Weir. Comparing the response before and after would not do: filters in front set theirs as
 * late as the first byte.
 */
final class RecordedHead implements ResponseListener.Response {
  final ResponseListener listener;

  /** Null if no copy is made. */
  private final @Nullable List<Map.Entry<String, String>> recorded;

  private final HttpServletResponse response;
  private long length = -1;
  private boolean hasOutput;
  private boolean isRedirect;
  @Nullable Locale locale;

  /** How the final head is learned; null until the application has returned without throwing. */
  volatile @Nullable Consumer<Runnable> whenFinal;

  RecordedHead(HttpServletResponse response, ResponseListener listener) {
    this.response = response;
    this.listener = listener;
    this.recorded = listener.isCopying() ? new ArrayList<>() : null;
  }

  /** The listener hears of the head at the first output, since it may change freely until then. */
  void beforeOutput() {
    if (!hasOutput) {
      hasOutput = true;
      listener.onHead(this);
    }
  }

  boolean hasOutput() {
    return hasOutput;
  }

  void changed() {
    if (hasOutput) {
      listener.onHead(this);
    }
  }

  /** The container sets the status of a redirect and sends it in one step. */
  void beforeRedirect() {
    isRedirect = true;
    try {
      listener.onHead(this);
    } finally {
      isRedirect = false;
    }
  }

  void setLength(long length) {
    this.length = length;
    changed();
  }

  boolean isRecording() {
    return recorded != null;
  }

  void record(String name, @Nullable String value, boolean replaces) {
    if (recorded != null && replaces) {
      recorded.removeIf(
          line -> is(name, line) && (line.getValue().equals(value) || !hasArrived(line)));
    }
    if (recorded != null && value != null) {
      recorded.add(Map.entry(name, value));
    }
  }

  void reset() {
    length = -1;
    locale = null;
    hasOutput = false;
    if (recorded != null) {
      recorded.clear();
    }
  }

  /** A header is ignored in an include and after the commit, and a filter may change it. */
  private boolean hasArrived(Map.Entry<String, String> line) {
    return response.getHeaders(line.getKey()).contains(line.getValue());
  }

  private static boolean is(String name, Map.Entry<String, String> line) {
    return line.getKey().equalsIgnoreCase(name);
  }

  @Override
  public Head head() {
    List<Map.Entry<String, String>> own = new ArrayList<>();
    if (recorded != null) {
      recorded.stream().filter(this::hasArrived).forEach(own::add);
    }
    if (locale != null && own.stream().noneMatch(line -> is("Content-Language", line))) {
      own.add(Map.entry("Content-Language", locale.toLanguageTag()));
    }
    return new Head(status(), response.getContentType(), length, response::getHeaders, own);
  }

  @Override
  public int status() {
    return isRedirect ? HttpServletResponse.SC_FOUND : response.getStatus();
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public boolean isCommitted() {
    return response.isCommitted();
  }

  @Override
  public void whenFinal(Consumer<Head> action) {
    Consumer<Runnable> whenFinal = this.whenFinal;
    if (whenFinal == null || hasLostEncoding()) {
      listener.discardCopy(null);
    }
    if (whenFinal != null) {
      whenFinal.accept(() -> action.accept(head()));
    }
  }

  /** Whether the body has an encoding that the client was not told of. */
  private boolean hasLostEncoding() {
    return recorded != null
        && recorded.stream().anyMatch(line -> is("Content-Encoding", line) && !hasArrived(line));
  }
}
