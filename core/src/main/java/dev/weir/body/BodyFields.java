package dev.weir.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.http.Request;
import dev.weir.spi.RequestWithBody;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds fields in a request's body. How the application will read the body is not known, and the
 * client chooses the headers that describe it, so it is searched in each plausible way. A search
 * gives every value that the application might see, in order. An empty text among them says that
 * the application might also find none.
 *
 * <p>The body is read at the first search. One that is too large is refused, by a {@link
 * BadBodyException}, if it may be of the kind that is sought, and else left alone.
 */
public final class BodyFields {
  private final RequestWithBody request;

  public BodyFields(RequestWithBody request) {
    this.request = request;
  }

  /** Runs a search, which finds nothing if the front end does not show the body. */
  public static List<String> search(Request request, Function<BodyFields, List<String>> search) {
    return request instanceof RequestWithBody shown
        ? search.apply(new BodyFields(shown))
        : List.of();
  }

  /** The values at a JSON pointer. */
  public List<String> json(String pointer) {
    var found = new FieldValues();
    List<String> types = request.headers("Content-Type");
    List<Charset> declared = Charsets.declared(types, request.bodyCharset());
    try {
      for (String text : jsonTexts(bodies(found), declared)) {
        JsonSearch.search(text, pointer, found);
      }
    } catch (BadBodyException e) {
      if (e.status() != 413 || ContentTypes.namesJson(types)) {
        throw e;
      }
      // Many applications parse JSON whatever the header says, so only the bytes can tell.
      byte[] start = bufferedBody(BufferedBody.START_BYTES).start();
      for (String text : jsonTexts(ContentEncoding.decodeStart(start, encodings()), declared)) {
        if (JsonSearch.mayContinue(text)) {
          throw e;
        }
        JsonSearch.search(text, pointer, found);
      }
      found.markUncertain();
    }
    return found.values();
  }

  private static List<String> jsonTexts(List<byte[]> bodies, List<Charset> declared) {
    List<String> texts = new ArrayList<>(2);
    bodies.forEach(body -> texts.addAll(Charsets.jsonTexts(body, declared)));
    return texts;
  }

  /** The values of a form's field, with those in the query. */
  public List<String> form(String name) {
    var found = new FieldValues();
    List<String> types = request.headers("Content-Type");
    List<Charset> charsets = Charsets.withDefaults(Charsets.declared(types, request.bodyCharset()));
    String query = request.query();
    String sent = request.sentQuery();
    searchQuery(query, charsets, name, found);
    if (!Objects.equals(sent, query)) {
      searchQuery(sent, charsets, name, found); // Its parameters stay visible after a dispatch.
    }
    try {
      searchForm(types, charsets, name, found);
    } catch (BadBodyException e) {
      if (e.status() != 413 || ContentTypes.mayNameForm(types)) {
        throw e;
      }
      request.setAttribute(RequestWithBody.UNSEARCHED_FORM, true);
      found.markUncertain();
    }
    searchServerFields(types, name, found);
    return found.values();
  }

  private static void searchQuery(
      @Nullable String query, List<Charset> charsets, String name, FieldValues found) {
    if (query != null) {
      UrlEncoded.search(query.getBytes(UTF_8), charsets, name, found);
    }
  }

  private void searchForm(
      List<String> types, List<Charset> charsets, String name, FieldValues found) {
    List<byte[]> bodies = bodies(found);
    List<String> boundaries = HeaderValue.parameters(types, "boundary");
    boolean isMultipart = !boundaries.isEmpty() && HeaderValue.areAll(types, Multipart.TYPE);
    int before = found.count();
    for (byte[] body : bodies) {
      for (String boundary : boundaries) {
        Multipart.search(body, boundary, charsets, name, found);
      }
      if (!isMultipart) {
        UrlEncoded.search(body, charsets, name, found);
      }
    }
    if (found.count() > before && !isMultipart && !HeaderValue.areAll(types, UrlEncoded.TYPE)) {
      found.markUncertain();
    }
  }

  private void searchServerFields(List<String> types, String name, FieldValues found) {
    if (request.attribute(BufferedBody.ATTRIBUTE) instanceof BufferedBody buffered
        && !buffered.isEmpty()) {
      for (var field : buffered.serverFields().entrySet()) {
        if (FieldName.matches(field.getKey(), name, found)) {
          field.getValue().forEach(found::add);
        }
      }
      // Do not ask the server. It would parse the form before the application has chosen between
      // that and the stream, or fail for good on parts that Weir has read.
      if (HeaderValue.areAll(types, Multipart.TYPE)
          || (buffered.origin() == BufferedBody.Origin.SERVER && ContentTypes.mayNameForm(types))) {
        return;
      }
    }
    try {
      request.parameterValues(name).forEach(found::add);
    } catch (RuntimeException e) {
      // The query is malformed or the parts are gone, so the container gives no value to anyone.
    }
  }

  private List<byte[]> bodies(FieldValues found) {
    if (declaredLength() > BufferedBody.MAX_BYTES) {
      throw BufferedBody.tooLarge();
    }
    return ContentEncoding.decode(
        bufferedBody(BufferedBody.MAX_BYTES).searchable(), encodings(), found);
  }

  private List<String> encodings() {
    return request.headers("Content-Encoding");
  }

  /** What an earlier search has read, or else about this many bytes. */
  private BufferedBody bufferedBody(int maxBytes) {
    if (request.attribute(BufferedBody.ATTRIBUTE) instanceof BufferedBody buffered) {
      return buffered;
    }
    BufferedBody buffered =
        BufferedBody.read(request, (int) Math.min(declaredLength(), maxBytes), maxBytes);
    request.setAttribute(BufferedBody.ATTRIBUTE, buffered);
    request.restoreBody(buffered.replay());
    return buffered;
  }

  private long declaredLength() {
    String header = request.header("Content-Length");
    try {
      return header == null ? 0 : Math.max(0, Long.parseLong(header));
    } catch (NumberFormatException e) {
      return 0;
    }
  }
}
