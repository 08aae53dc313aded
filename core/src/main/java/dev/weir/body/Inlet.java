package dev.weir.body;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A front end's way to the body of one request. */
public interface Inlet {
  /** What is left of the body. Asked for once in a request. */
  InputStream open() throws IOException;

  /** Sees to it that the application can read what has been taken from {@link #open}. */
  default void giveBack(Content content) {}

  /** The charset that the server has for the body, which need not come from a header. */
  default @Nullable String charset() {
    return null;
  }

  /** The server's own values of a parameter: all that is left of a form that it has parsed. */
  default List<String> parameter(String name) {
    return List.of();
  }
}
