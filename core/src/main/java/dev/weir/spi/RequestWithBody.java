package dev.weir.spi;

import dev.weir.http.Request;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request whose body rules may read, for {@code form:} and {@code json:} sources. A front end
 * hands over the stream and takes one back, and Weir does the parsing. Nothing here is called
 * unless a rule needs the body. For a plain {@link Request}, those sources find no value.
 */
public interface RequestWithBody extends Request {
  /**
   * The request attribute that is true when a body was too large to search for a form's field, and
   * was let through because its Content-Type is not a form's. A framework that would parse it as a
   * form anyway must be kept from that.
   */
  String UNSEARCHED_FORM = "dev.weir.unsearchedForm";

  /** The unread part of the body. It is asked for once at most. */
  InputStream openBody() throws IOException;

  /**
   * Makes the application read this stream, which has the whole body, in place of the opened one.
   */
  void restoreBody(InputStream whole);

  /**
   * The length of a body that is not encoded and that ends there with no further word from the
   * client, as under HTTP/1's Content-Length; else -1. Weir then trusts the stream's {@code
   * available()}, and does not count a small body that has arrived among the uploads it waits for.
   */
  default long plainBodyLength() {
    return -1;
  }

  /** The charset that the server has for the body, which need not come from a header. */
  default @Nullable String bodyCharset() {
    return null;
  }

  /** The server's own values of a parameter: all that is left of a form that it has parsed. */
  default List<String> parameterValues(String name) {
    return List.of();
  }
}
