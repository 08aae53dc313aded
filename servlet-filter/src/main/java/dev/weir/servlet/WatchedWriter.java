package dev.weir.servlet;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.Formattable;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The writer of a {@link WatchedResponse}. */
final class WatchedWriter extends PrintWriter {
  final PrintWriter target;
  private final WatchedResponse response;

  WatchedWriter(PrintWriter target, WatchedResponse response) {
    super(through(response, response.listener.watchText(target, response.getCharacterEncoding())));
    this.target = target;
    this.response = response;
  }

  private static Writer through(WatchedResponse response, Writer watched) {
    return new Writer() {
      @Override
      public void write(char[] text, int offset, int length) throws IOException {
        if (response.beforeWrite()) {
          watched.write(text, offset, length);
        }
      }

      @Override
      public void flush() throws IOException {
        if (response.beforeOutput()) {
          watched.flush();
        }
      }

      @Override
      public void close() throws IOException {
        if (response.beforeOutput()) {
          watched.close();
        }
        response.isClosed = true;
      }
    };
  }

  /** An application that hears of a lost client stops in the middle of its body. */
  @Override
  public boolean checkError() {
    boolean hasError = super.checkError() || (!response.isReplaced && target.checkError());
    if (hasError) {
      response.listener.discardCopy(null);
      if (response.isCommitted()) {
        response.onFailedWrite.accept(new IOException("the client has gone"));
      }
    }
    return hasError;
  }

  @Override
  public PrintWriter format(String format, @Nullable Object... arguments) {
    return format(locale(), format, arguments);
  }

  /** Jetty's writer formats in the response's locale, and Tomcat's in the JVM's. */
  private @Nullable Locale locale() {
    var locale = new AtomicReference<Locale>();
    Formattable nothing = (formatter, flags, width, precision) -> locale.set(formatter.locale());
    target.format("%s", nothing);
    return locale.get();
  }
}
