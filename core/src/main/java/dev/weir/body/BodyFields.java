package dev.weir.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.http.BadBody;
import dev.weir.http.Fields;
import dev.weir.http.Request;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds fields in a request's body. How the application will read the body is not known, and the
 * client chooses the headers that describe it, so it is searched in each plausible way. One that is
 * too large for that is refused if it may be of the kind that is sought, and else left alone.
 */
public final class BodyFields implements Fields {
  /** The attribute of a request that went on unsearched, as its Content-Type is not a form's. */
  public static final String UNSEARCHED = BodyFields.class.getName() + ".unsearched";

  private final Request request;
  private final Inlet inlet;

  public BodyFields(Request request, Inlet inlet) {
    this.request = request;
    this.inlet = inlet;
  }

  @Override
  public List<String> json(String pointer) {
    var found = new Found();
    List<String> types = request.headers("Content-Type");
    List<Charset> declared = Charsets.declared(types, inlet.charset());
    try {
      for (String text : jsonTexts(bodies(found), declared)) {
        Json.search(text, pointer, found);
      }
    } catch (BadBody bad) {
      if (bad.status() != 413 || ContentTypes.namesJson(types)) {
        throw bad;
      }
      // Many applications parse JSON whatever the header says, so only the bytes can tell.
      byte[] start = content(Content.START_BYTES).start();
      for (String text : jsonTexts(Codings.undoStart(start, codings()), declared)) {
        if (Json.mayGoOn(text)) {
          throw bad;
        }
        Json.search(text, pointer, found);
      }
      found.doubt();
    }
    return found.values();
  }

  private static List<String> jsonTexts(List<byte[]> bodies, List<Charset> declared) {
    List<String> texts = new ArrayList<>(2);
    bodies.forEach(body -> texts.addAll(Charsets.jsonTexts(body, declared)));
    return texts;
  }

  @Override
  public List<String> form(String name) {
    var found = new Found();
    List<String> types = request.headers("Content-Type");
    List<Charset> charsets = Charsets.withDefaults(Charsets.declared(types, inlet.charset()));
    String query = request.query();
    String sent = request.sentQuery();
    searchQuery(query, charsets, name, found);
    if (!Objects.equals(sent, query)) {
      searchQuery(sent, charsets, name, found); // Its parameters outlast a dispatch.
    }
    try {
      searchForm(types, charsets, name, found);
    } catch (BadBody bad) {
      if (bad.status() != 413 || ContentTypes.mayNameForm(types)) {
        throw bad;
      }
      request.setAttribute(UNSEARCHED, true);
      found.doubt();
    }
    searchServersFields(types, name, found);
    return found.values();
  }

  private static void searchQuery(
      @Nullable String query, List<Charset> charsets, String name, Found found) {
    if (query != null) {
      UrlEncoded.search(query.getBytes(UTF_8), charsets, name, found);
    }
  }

  private void searchForm(List<String> types, List<Charset> charsets, String name, Found found) {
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
      found.doubt();
    }
  }

  private void searchServersFields(List<String> types, String name, Found found) {
    if (request.attribute(Content.ATTRIBUTE) instanceof Content content && !content.isEmpty()) {
      for (var field : content.serversFields().entrySet()) {
        if (FieldName.matches(field.getKey(), name, found)) {
          field.getValue().forEach(found::add);
        }
      }
      // Asking would have the server parse before the application can choose the stream or a
      // charset, or have it fail for good on parts that are gone.
      if (HeaderValue.areAll(types, Multipart.TYPE)
          || (content.origin() == Content.Origin.CONTAINER && ContentTypes.mayNameForm(types))) {
        return;
      }
    }
    try {
      inlet.parameter(name).forEach(found::add);
    } catch (RuntimeException e) {
      // The query is malformed or the parts are gone, so the container gives no value to anyone.
    }
  }

  private List<byte[]> bodies(Found found) {
    if (announcedLength() > Content.MAX_BYTES) {
      throw Content.tooLarge();
    }
    return Codings.undo(content(Content.MAX_BYTES).searchable(), codings(), found);
  }

  private List<String> codings() {
    return request.headers("Content-Encoding");
  }

  /** What an earlier search has read, or else about this many bytes. */
  private Content content(int most) {
    if (request.attribute(Content.ATTRIBUTE) instanceof Content content) {
      return content;
    }
    Content content = Content.read(inlet, (int) Math.min(announcedLength(), most), most);
    request.setAttribute(Content.ATTRIBUTE, content);
    inlet.giveBack(content);
    return content;
  }

  private long announcedLength() {
    String header = request.header("Content-Length");
    try {
      return header == null ? 0 : Math.max(0, Long.parseLong(header));
    } catch (NumberFormatException e) {
      return 0;
    }
  }
}
