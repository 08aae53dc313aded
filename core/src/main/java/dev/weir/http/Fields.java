package dev.weir.http;

import java.util.List;

/**
 * Internal: the fields of a request's body, which is read when the first is asked for. Each method
 * gives every value that the application might take the field to have, in order, or throws a {@link
 * BadBody}. An empty text among them says that the application might also find none.
 */
public interface Fields {
  /** For a request whose body cannot be looked at. */
  Fields NONE =
      new Fields() {
        @Override
        public List<String> form(String name) {
          return List.of();
        }

        @Override
        public List<String> json(String pointer) {
          return List.of();
        }
      };

  List<String> form(String name);

  List<String> json(String pointer);
}
