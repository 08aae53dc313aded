package dev.weir.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.http.Fields;
import dev.weir.http.Request;
import java.nio.charset.Charset;
import java.util.List;

/**
 * Finds fields in a request's body. How the application will read the body is not known, and the
 * client chooses the headers that describe it, so it is searched in each plausible way.
 */
public final class BodyFields implements Fields {
  private final Request request;
  private final Inlet inlet;

  public BodyFields(Request request, Inlet inlet) {
    this.request = request;
    this.inlet = inlet;
  }

  @Override
  public List<String> json(String pointer) {
    var found = new Found();
    List<byte[]> bodies = bodies(found);
    List<Charset> declared = Charsets.declared(request.headers("Content-Type"), inlet.charset());
    for (byte[] body : bodies) {
      for (String text : Charsets.jsonTexts(body, declared)) {
        Json.search(text, pointer, found);
      }
    }
    return found.values();
  }

  @Override
  public List<String> form(String name) {
    var found = new Found();
    List<byte[]> bodies = bodies(found);
    List<String> types = request.headers("Content-Type");
    List<Charset> charsets = Charsets.withDefaults(Charsets.declared(types, inlet.charset()));
    String query = request.query();
    if (query != null) {
      UrlEncoded.search(query.getBytes(UTF_8), charsets, name, found);
    }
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
    try {
      inlet.parameter(name).forEach(found::add);
    } catch (RuntimeException e) {
      // The query is malformed or the parts are gone, so the container gives no value to anyone.
    }
    return found.values();
  }

  private List<byte[]> bodies(Found found) {
    return Codings.undo(content().searchable(), request.headers("Content-Encoding"), found);
  }

  private Content content() {
    if (request.attribute(Content.ATTRIBUTE) instanceof Content content) {
      return content;
    }
    long length = announcedLength();
    if (length > Content.MAX_BYTES) {
      throw Content.tooLarge();
    }
    Content content = Content.read(inlet, (int) length);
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
