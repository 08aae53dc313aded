package dev.weir.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.http.Request;
import dev.weir.spi.RequestWithBody;
import java.nio.charset.Charset;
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
 * BadBodyException}, if it may be of the kind that is sought, and else left alone. Without
 * {@linkplain BodyRoom room} a search finds nothing, and the engine decides what follows.
 */
public final class BodyFields {
  private final RequestWithBody request;
  private final BodyRoom room;

  public BodyFields(RequestWithBody request) {
    this.request = request;
    this.room = BodyRoom.of(request);
  }

  /** Runs a search, which finds nothing if the front end does not show the body. */
  public static List<String> search(Request request, Function<BodyFields, List<String>> search) {
    try {
      return request instanceof RequestWithBody shown
          ? search.apply(new BodyFields(shown))
          : List.of();
    } catch (NoRoomException e) {
      BodyRoom.of(request).noteLack();
      return List.of("");
    }
  }

  /** The values at a JSON pointer. */
  public List<String> json(String pointer) {
    var found = new FieldValues();
    List<String> types = request.headers("Content-Type");
    List<Charset> declared = Charsets.declared(types, request.bodyCharset());
    try {
      for (byte[] body : bodies(found)) {
        Charsets.forEachJsonText(body, declared, text -> JsonSearch.search(text, pointer, found));
      }
    } catch (BadBodyException e) {
      if (e.status() != 413 || ContentTypes.namesJson(types)) {
        throw e;
      }
      // Many applications parse JSON whatever the header says, so only the bytes can tell.
      byte[] start = bufferedBody(BufferedBody.START_BYTES).start();
      for (byte[] body : ContentEncoding.decodeStart(start, encodings())) {
        Charsets.forEachJsonText(
            body,
            declared,
            text -> {
              if (JsonSearch.mayContinue(text)) {
                throw e;
              }
              JsonSearch.search(text, pointer, found);
            });
      }
      found.markUncertain();
    }
    return found.values();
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
      if (room.isEnforced()) {
        request.setAttribute(RequestWithBody.UNSEARCHED_FORM, true);
      }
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
    byte[] body = bufferedBody(BufferedBody.MAX_BYTES).searchable();
    List<String> encodings = encodings();
    require(room.search(ContentEncoding.mostDecoded(body.length, encodings)));
    return ContentEncoding.decode(body, encodings, found);
  }

  private static void require(boolean hasRoom) {
    if (!hasRoom) {
      throw new NoRoomException();
    }
  }

  private List<String> encodings() {
    return request.headers("Content-Encoding");
  }

  /** What an earlier search has read, or else about this many bytes. */
  private BufferedBody bufferedBody(int maxBytes) {
    if (request.attribute(BufferedBody.ATTRIBUTE) instanceof BufferedBody buffered) {
      return buffered;
    }
    BufferedBody buffered = BufferedBody.read(request, room, declaredLength(), maxBytes);
    request.setAttribute(BufferedBody.ATTRIBUTE, buffered);
    // The server may parse the form at once. It gets the body back even where room is lacking.
    boolean hasRoom = buffered.rest() != null || room.search(buffered.length());
    request.restoreBody(buffered.replay());
    require(hasRoom && (buffered.serverFields().isEmpty() || room.hold(3L * buffered.length())));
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
