package dev.weir.servlet;

import dev.weir.spi.Exchange;
import dev.weir.spi.ResponseListener.Head;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Tells a {@link RecordedHead} of each header that is set. Once a fallback has replaced the
 * response, the application changes nothing.
 */
abstract class HeadRecordingResponse extends HttpServletResponseWrapper {
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  final Exchange exchange;
  final RecordedHead head;
  volatile boolean isReplaced;

  HeadRecordingResponse(HttpServletResponse response, Exchange exchange, RecordedHead head) {
    super(response);
    this.exchange = exchange;
    this.head = head;
  }

  private void set(@Nullable String name, @Nullable String value, boolean replaces, Runnable set) {
    if ("Content-Length".equalsIgnoreCase(name)) {
      setLength(Head.parseLength(value), set);
    } else if (!isReplaced) {
      set.run();
      if (name != null) {
        head.record(name, value, replaces);
      }
    }
  }

  /** A length that has been reached completes the response at once. */
  private void setLength(long length, Runnable set) {
    if (!isReplaced) {
      head.setLength(length);
      if (length == 0) {
        exchange.beforeLastByte();
      }
      set.run();
    }
  }

  @Override
  public void setHeader(String name, @Nullable String value) {
    set(name, value, true, () -> super.setHeader(name, value));
  }

  @Override
  public void addHeader(String name, @Nullable String value) {
    set(name, value, false, () -> super.addHeader(name, value));
  }

  @Override
  public void setIntHeader(String name, int value) {
    set(name, Integer.toString(value), true, () -> super.setIntHeader(name, value));
  }

  @Override
  public void addIntHeader(String name, int value) {
    set(name, Integer.toString(value), false, () -> super.addIntHeader(name, value));
  }

  @Override
  public void setDateHeader(String name, long date) {
    set(name, text(date), true, () -> super.setDateHeader(name, date));
  }

  @Override
  public void addDateHeader(String name, long date) {
    set(name, text(date), false, () -> super.addDateHeader(name, date));
  }

  private @Nullable String text(long date) {
    return head.isRecording() ? HTTP_DATE.format(Instant.ofEpochMilli(date)) : null;
  }

  @Override
  public void setContentLength(int length) {
    setLength(length, () -> super.setContentLength(length));
  }

  @Override
  public void setContentLengthLong(long length) {
    setLength(length, () -> super.setContentLengthLong(length));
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
      head.locale = locale;
    }
  }

  @Override
  public boolean isCommitted() {
    return isReplaced || super.isCommitted();
  }
}
