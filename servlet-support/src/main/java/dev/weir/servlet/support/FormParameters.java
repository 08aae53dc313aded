package dev.weir.servlet.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.body.FormParser;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a container makes request parameters of a form, for the cases where Weir does it instead. */
final class FormParameters {
  private FormParameters() {}

  /** The charset of a form that names none. Jetty departs from the specification. */
  static Charset defaultCharset(String serverInfo) {
    return isJetty(serverInfo) ? UTF_8 : ISO_8859_1;
  }

  /** Whether a server takes parameters from a URL-encoded body that comes with this method. */
  static boolean isParsed(String method, String serverInfo) {
    return method.equals("POST") || (method.equals("PUT") && isJetty(serverInfo));
  }

  static boolean isJetty(String serverInfo) {
    return serverInfo.startsWith("jetty");
  }

  /** The container's parameters, and then those of the body. */
  static Map<String, String[]> join(
      Map<String, String[]> ofContainer, Map<String, List<String>> ofBody) {
    Map<String, String[]> all = new LinkedHashMap<>(ofContainer);
    ofBody.forEach((name, values) -> all.put(name, join(all.get(name), values)));
    return Collections.unmodifiableMap(all);
  }

  /** The container's values of one parameter, and then those of the body. */
  static String[] join(String @Nullable [] ofContainer, List<String> ofBody) {
    List<String> all = new ArrayList<>(ofBody);
    if (ofContainer != null) {
      all.addAll(0, Arrays.asList(ofContainer));
    }
    return all.toArray(String[]::new);
  }

  /**
   * Whether the container's parameters have these fields already, as they do behind a filter that
   * keeps a copy of the body too.
   */
  static boolean areAmong(
      Map<String, List<String>> fields, Map<String, String[]> parameters, @Nullable String query) {
    Map<String, List<String>> inQuery = FormParser.ofQuery(query);
    for (var field : fields.entrySet()) {
      String[] values = parameters.get(field.getKey());
      int expected =
          field.getValue().size() + inQuery.getOrDefault(field.getKey(), List.of()).size();
      if (values == null || values.length < expected) {
        return false;
      }
    }
    return true;
  }
}
