package dev.weir.it.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A plain application for every path, which is the same as a servlet and as a JAX-RS resource. It
 * answers a path that ends in /async from another thread.
 */
public final class Storefront {
  private Storefront() {}

  /**
   * The status for a request, after reading its body. {@link Page#FAIL} makes it a 500, or with
   * "throw" an exception. A form that begins with a wrong password gets a 401.
   */
  public static int status(UnaryOperator<@Nullable String> headers, InputStream body)
      throws IOException {
    String journal = headers.apply(Journal.HEADER);
    if (journal != null) {
      Journal.of(journal).note("handled");
    }
    String start = new String(body.readNBytes(100), UTF_8);
    body.transferTo(OutputStream.nullOutputStream());
    String failure = headers.apply(Page.FAIL);
    if ("throw".equals(failure)) {
      throw new IllegalStateException(Page.FAILURE);
    }
    return failure != null ? 500 : start.startsWith("password=wrong") ? 401 : 200;
  }

  /** A page of this size. A request with a journal gets it once the test lets it go on. */
  public static byte[] page(@Nullable String journal, @Nullable String size) {
    if (journal != null) {
      Journal.of(journal).awaitRelease();
    }
    return ".".repeat(size == null ? 2 : Integer.parseInt(size)).getBytes(UTF_8);
  }
}
