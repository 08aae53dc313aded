package dev.weir.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses a form in the place of a container that cannot be given it back. Like a container, it
 * throws an {@link IllegalStateException} for one that is too large.
 */
public final class FormParser {
  private static final Pattern PLAIN_MULTIPART_TYPE =
      Pattern.compile(
          "(?i)multipart/form-data(; *charset=[\\w-]++)?"
              + "; *boundary=(\"?)[\\w'+./:=-]++\\2(; *charset=[\\w-]++)?");

  private FormParser() {}

  /**
   * Whether the container might find a part in this body that Weir's search does not. A body that
   * is too large to search has none, as no rule that is enforced lets such a form pass.
   */
  public static boolean isAmbiguous(BufferedBody content, @Nullable String type) {
    if (type == null
        || !type.toLowerCase(Locale.ROOT).contains(Multipart.TYPE)
        || content.isEmpty()
        || content.rest() != null) {
      return false;
    }
    if (!PLAIN_MULTIPART_TYPE.matcher(type).matches()) {
      return true;
    }
    try {
      String boundary = HeaderValue.parameter(type, "boundary").get(0);
      return !new Multipart(content.searchable(), boundary, ISO_8859_1).isPlain();
    } catch (BadBodyException tooLarge) {
      return false;
    }
  }

  public static boolean isUrlEncoded(@Nullable String type) {
    return type != null && HeaderValue.is(type, UrlEncoded.TYPE);
  }

  public static boolean isMultipart(@Nullable String type) {
    return type != null && HeaderValue.is(type, Multipart.TYPE);
  }

  /** The fields that are not files. A form that is broken has none. */
  public static Map<String, List<String>> parameters(
      BufferedBody content, String type, Charset charset) {
    Map<String, List<String>> fields = new LinkedHashMap<>();
    BiConsumer<String, String> add = into(fields);
    try {
      if (isMultipart(type)) {
        Multipart form = multipart(content, type, charset);
        Charset ofForm = form.charset(charset);
        for (FormPart section : form.sections()) {
          if (section.fileName() == null && !section.name().isEmpty()) {
            add.accept(section.name(), new String(section.bytes(), section.charset(ofForm)));
          }
        }
      } else {
        UrlEncoded.parse(content.whole(), charset, add);
      }
      return fields;
    } catch (IOException e) {
      return Map.of();
    } catch (BadBodyException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  public static Map<String, List<String>> ofQuery(@Nullable String query) {
    Map<String, List<String>> fields = new LinkedHashMap<>();
    if (query != null) {
      UrlEncoded.parse(query.getBytes(UTF_8), UTF_8, into(fields));
    }
    return fields;
  }

  private static BiConsumer<String, String> into(Map<String, List<String>> fields) {
    return (name, value) -> fields.computeIfAbsent(name, key -> new ArrayList<>(1)).add(value);
  }

  /** The parts that have a name. */
  public static List<FormPart> parts(BufferedBody content, String type, Charset ofHeaders)
      throws IOException {
    try {
      return multipart(content, type, ofHeaders).sections().stream()
          .filter(section -> !section.name().isEmpty())
          .toList();
    } catch (BadBodyException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private static Multipart multipart(BufferedBody content, String type, Charset ofHeaders)
      throws IOException {
    List<String> boundaries = HeaderValue.parameter(type, "boundary");
    if (boundaries.isEmpty()) {
      throw new IOException("The multipart form's Content-Type names no boundary");
    }
    var form = new Multipart(content.whole(), boundaries.get(0), ofHeaders);
    if (!form.isClosed()) {
      throw new IOException("The multipart form ends before its last boundary");
    }
    return form;
  }

  /** What a server reads a form in that names no charset. Jetty departs from the specification. */
  public static Charset defaultCharset(String serverInfo) {
    return isJetty(serverInfo) ? UTF_8 : ISO_8859_1;
  }

  /** Whether a server takes parameters from a URL-encoded body that comes with this method. */
  public static boolean isParsed(String method, String serverInfo) {
    return method.equals("POST") || (method.equals("PUT") && isJetty(serverInfo));
  }

  public static boolean isJetty(String serverInfo) {
    return serverInfo.startsWith("jetty");
  }

  /** The charset of this name, if there is one. */
  public static @Nullable Charset charset(@Nullable String name) {
    return name == null ? null : Charsets.named(name);
  }

  /** The container's parameters, and then those of the body. */
  public static Map<String, String[]> join(
      Map<String, String[]> ofContainer, Map<String, List<String>> ofBody) {
    Map<String, String[]> all = new LinkedHashMap<>(ofContainer);
    ofBody.forEach((name, values) -> all.put(name, join(all.get(name), values)));
    return Collections.unmodifiableMap(all);
  }

  /** The container's values of one parameter, and then those of the body. */
  public static String[] join(String @Nullable [] ofContainer, List<String> ofBody) {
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
  public static boolean isAmong(
      Map<String, List<String>> fields, Map<String, String[]> parameters, @Nullable String query) {
    Map<String, List<String>> inQuery = ofQuery(query);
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
