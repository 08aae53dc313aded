package dev.weir.servlet;

import dev.weir.cache.Head;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Notes the headers that are set behind Weir. Comparing the response before and after would not do:
 * filters in front set theirs as late as the first byte. Once the response has been replaced, the
 * application changes nothing.
 */
abstract class NotedResponse extends HttpServletResponseWrapper {
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  /** Null if nobody will ask. */
  private final @Nullable List<Map.Entry<String, String>> notes;

  private long length = -1;
  private @Nullable Locale locale;
  private volatile boolean isReplaced;

  NotedResponse(HttpServletResponse response, boolean isNoting) {
    super(response);
    notes = isNoting ? new ArrayList<>() : null;
  }

  final boolean isReplaced() {
    return isReplaced;
  }

  /** Shuts the application out, and gives the response to write to. */
  final HttpServletResponse replace() {
    isReplaced = true;
    return (HttpServletResponse) getResponse();
  }

  final Head head() {
    List<Map.Entry<String, String>> own = new ArrayList<>();
    if (notes != null) {
      notes.stream().filter(this::hasArrived).forEach(own::add);
    }
    if (locale != null && own.stream().noneMatch(note -> is("Content-Language", note))) {
      own.add(Map.entry("Content-Language", locale.toLanguageTag()));
    }
    return new Head(super.getStatus(), getContentType(), length, this::getHeaders, own);
  }

  /** Whether the body has an encoding that the client was not told of. */
  final boolean hasLostEncoding() {
    return notes != null
        && notes.stream().anyMatch(note -> is("Content-Encoding", note) && !hasArrived(note));
  }

  /** A header is ignored in an include and after the commit, and a filter may change it. */
  private boolean hasArrived(Map.Entry<String, String> note) {
    return getHeaders(note.getKey()).contains(note.getValue());
  }

  private static boolean is(String name, Map.Entry<String, String> note) {
    return note.getKey().equalsIgnoreCase(name);
  }

  private void note(@Nullable String name, @Nullable String value, boolean replaces) {
    if (notes == null || name == null) {
      return;
    }
    if (name.equalsIgnoreCase("Content-Length")) {
      length = value != null && value.matches("\\d{1,18}") ? Long.parseLong(value) : -1;
      return;
    }
    if (replaces) {
      notes.removeIf(
          note -> is(name, note) && (note.getValue().equals(value) || !hasArrived(note)));
    }
    if (value != null) {
      notes.add(Map.entry(name, value));
    }
  }

  @Override
  public void setHeader(String name, @Nullable String value) {
    if (!isReplaced) {
      super.setHeader(name, value);
      note(name, value, true);
    }
  }

  @Override
  public void addHeader(String name, @Nullable String value) {
    if (!isReplaced) {
      super.addHeader(name, value);
      note(name, value, false);
    }
  }

  @Override
  public void setIntHeader(String name, int value) {
    if (!isReplaced) {
      super.setIntHeader(name, value);
      note(name, Integer.toString(value), true);
    }
  }

  @Override
  public void addIntHeader(String name, int value) {
    if (!isReplaced) {
      super.addIntHeader(name, value);
      note(name, Integer.toString(value), false);
    }
  }

  @Override
  public void setDateHeader(String name, long date) {
    if (!isReplaced) {
      super.setDateHeader(name, date);
      note(name, text(date), true);
    }
  }

  @Override
  public void addDateHeader(String name, long date) {
    if (!isReplaced) {
      super.addDateHeader(name, date);
      note(name, text(date), false);
    }
  }

  private @Nullable String text(long date) {
    return notes == null ? null : HTTP_DATE.format(Instant.ofEpochMilli(date));
  }

  @Override
  public void setContentLength(int length) {
    if (!isReplaced) {
      super.setContentLength(length);
      this.length = length;
    }
  }

  @Override
  public void setContentLengthLong(long length) {
    if (!isReplaced) {
      super.setContentLengthLong(length);
      this.length = length;
    }
  }

  @Override
  public void setContentType(@Nullable String type) {
    if (!isReplaced) {
      super.setContentType(type);
    }
  }

  @Override
  public void setLocale(@Nullable Locale locale) {
    if (!isReplaced) {
      super.setLocale(locale);
      this.locale = locale;
    }
  }

  @Override
  public void sendRedirect(String location) throws IOException {
    if (!isReplaced) {
      super.sendRedirect(location);
    }
  }

  @Override
  public boolean isCommitted() {
    return isReplaced || super.isCommitted();
  }

  @Override
  public void reset() {
    super.reset();
    length = -1;
    locale = null;
    if (notes != null) {
      notes.clear();
    }
  }
}
