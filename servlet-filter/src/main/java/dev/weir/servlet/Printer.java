package dev.weir.servlet;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.Formattable;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What the application gets in the place of the container's writer. */
abstract class Printer extends PrintWriter {
  private final PrintWriter target;

  Printer(Writer out, PrintWriter target) {
    super(out);
    this.target = target;
  }

  @Override
  public final PrintWriter format(String format, @Nullable Object... arguments) {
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
