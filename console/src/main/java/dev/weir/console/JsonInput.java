package dev.weir.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request's body: a JSON object of texts, numbers and lists of them. No error quotes a value. */
final class JsonInput {
  private static final int MAX_BYTES = 16 * 1024;

  private final Map<String, List<String>> fields = new HashMap<>();

  private JsonInput() {}

  static JsonInput read(HttpServletRequest request) throws IOException {
    // No form on another site can send this type.
    String type = request.getContentType();
    if (type == null || !type.matches("(?i)application/json\\s*(;.*)?")) {
      throw new HttpException(415, "Send the body as application/json.");
    }
    byte[] body =
        request.getContentLengthLong() > MAX_BYTES
            ? null
            : request.getInputStream().readNBytes(MAX_BYTES + 1);
    if (body == null || body.length > MAX_BYTES) {
      throw new HttpException(413, "A body has at most " + MAX_BYTES + " bytes.");
    }
    var input = new JsonInput();
    try (var json = new JsonReader(new StringReader(new String(body, UTF_8)))) {
      json.beginObject();
      while (json.hasNext()) {
        input.fields.put(json.nextName(), values(json));
      }
      json.endObject();
      var unused = json.peek(); // throws unless that was all
    } catch (IOException | IllegalStateException | NumberFormatException e) {
      throw new HttpException(400, "The body is not one JSON object of texts, numbers and lists.");
    }
    return input;
  }

  private static List<String> values(JsonReader json) throws IOException {
    List<String> values = new ArrayList<>();
    if (json.peek() == JsonToken.NULL) {
      json.nextNull();
    } else if (json.peek() == JsonToken.BEGIN_ARRAY) {
      json.beginArray();
      while (json.hasNext()) {
        values.add(json.nextString());
      }
      json.endArray();
    } else {
      values.add(json.nextString());
    }
    return values;
  }

  /** A misspelt {@code seconds} would otherwise make an override for good. */
  void allowOnly(String... names) {
    if (!List.of(names).containsAll(fields.keySet())) {
      throw new HttpException(
          400, "This call knows only these fields: " + String.join(", ", names) + ".");
    }
  }

  List<String> list(String name) {
    return fields.getOrDefault(name, List.of());
  }

  @Nullable String optional(String name) {
    List<String> values = list(name);
    if (values.size() > 1) {
      throw new HttpException(400, "The field " + name + " takes one value, not a list.");
    }
    return values.isEmpty() || values.get(0).isEmpty() ? null : values.get(0);
  }

  String text(String name) {
    String value = optional(name);
    if (value == null) {
      throw new HttpException(400, "The field " + name + " is missing.");
    }
    return value;
  }

  Duration seconds() {
    String value = text("seconds");
    if (!value.matches("[1-9]\\d{0,8}")) {
      throw new HttpException(400, "The field seconds is a whole number from 1 to 999999999.");
    }
    return Duration.ofSeconds(Long.parseLong(value));
  }
}
