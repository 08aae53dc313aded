package dev.weir.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses a form for the application, where the server cannot be given the body back. Like a server,
 * it throws an {@link IllegalStateException} for one that is too large.
 */
public final class FormParser {
  private static final Pattern PLAIN_MULTIPART_TYPE =
      Pattern.compile(
          "(?i)multipart/form-data(; *charset=[\\w-]++)?"
              + "; *boundary=(\"?)[\\w'+./:=-]++\\2(; *charset=[\\w-]++)?");

  private FormParser() {}

  /**
   * Whether the server might find a part in this body that Weir's search does not. A body that is
   * too large to search has none, as no rule that is enforced lets such a form pass.
   */
  public static boolean isAmbiguous(BufferedBody buffered, @Nullable String type) {
    if (type == null
        || !type.toLowerCase(Locale.ROOT).contains(Multipart.TYPE)
        || buffered.isEmpty()
        || buffered.rest() != null) {
      return false;
    }
    if (!PLAIN_MULTIPART_TYPE.matcher(type).matches()) {
      return true;
    }
    try {
      String boundary = HeaderValue.parameter(type, "boundary").get(0);
      return !new Multipart(buffered.searchable(), boundary, ISO_8859_1).isPlain();
    } catch (BadBodyException | NoRoomException unsearched) {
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
      BufferedBody buffered, String type, Charset charset) {
    Map<String, List<String>> fields = new LinkedHashMap<>();
    BiConsumer<String, String> add = into(fields);
    try {
      if (isMultipart(type)) {
        Multipart form = multipart(buffered, type, charset);
        Charset ofForm = form.charset(charset);
        for (FormPart part : form.parts()) {
          if (part.fileName() == null && !part.name().isEmpty()) {
            add.accept(part.name(), new String(part.bytes(), part.charset(ofForm)));
          }
        }
      } else {
        UrlEncoded.parse(buffered.whole(), charset, add);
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
  public static List<FormPart> parts(BufferedBody buffered, String type, Charset ofHeaders)
      throws IOException {
    try {
      return multipart(buffered, type, ofHeaders).parts().stream()
          .filter(part -> !part.name().isEmpty())
          .toList();
    } catch (BadBodyException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private static Multipart multipart(BufferedBody buffered, String type, Charset ofHeaders)
      throws IOException {
    List<String> boundaries = HeaderValue.parameter(type, "boundary");
    if (boundaries.isEmpty()) {
      throw new IOException("The multipart form's Content-Type names no boundary");
    }
    var form = new Multipart(buffered.whole(), boundaries.get(0), ofHeaders);
    if (!form.isClosed()) {
      throw new IOException("The multipart form ends before its last boundary");
    }
    return form;
  }

  /** The charset of this name, if there is one. */
  public static @Nullable Charset charset(@Nullable String name) {
    return name == null ? null : Charsets.named(name);
  }
}
