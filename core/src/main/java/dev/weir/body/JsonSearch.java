package dev.weir.body;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.math.BigDecimal;

/**
 * Finds every value that a data binder might put at a JSON pointer. Binders ignore the case of
 * names, take either of two equal names, and do not tell an array of one from its element.
 */
final class JsonSearch {
  static final int MAX_DEPTH = 100;

  /** The step of a value that the pointer does not lead to. */
  private static final int OFF_PATH = -1;

  /** Longer numbers are not worked out, which would take more than linear time. */
  private static final int MAX_DIGITS = 64;

  private final JsonReader reader;
  private final String[] steps;
  private final FieldValues found;

  @SuppressWarnings("deprecation") // The application's own Gson may be too old for setStrictness.
  private JsonSearch(Reader text, boolean isLenient, String[] steps, FieldValues found) {
    this.reader = new JsonReader(text);
    this.steps = steps;
    this.found = found;
    reader.setLenient(isLenient);
  }

  static void search(String text, String pointer, FieldValues found) {
    String[] steps = steps(pointer);
    int before = found.count();
    if (!text.isEmpty()
        && !new JsonSearch(new StringReader(text), false, steps, found).readsToEnd()) {
      new JsonSearch(new StringReader(withKnownEscapes(text)), true, steps, found).readsToEnd();
      if (found.count() > before) {
        found.markUncertain();
      }
    }
  }

  /** Whether a lenient parser of objects and arrays would read beyond this start of a body. */
  static boolean mayContinue(String start) {
    // Some parsers take control characters for spaces, but these alone are rather binary data.
    var text =
        new PrefixReader(withKnownEscapes(start.replaceFirst("^[\\x01-\\x20]++(?!\\z)", "")));
    var json = new JsonSearch(text, true, new String[0], new FieldValues());
    try {
      while (isObjectOrArray(json.reader.peek())) {
        json.value(OFF_PATH, 0);
      }
      return text.hasEnded;
    } catch (IOException | NumberFormatException e) {
      return text.hasEnded;
    }
  }

  private static boolean isObjectOrArray(JsonToken token) {
    return token == JsonToken.BEGIN_ARRAY || token == JsonToken.BEGIN_OBJECT;
  }

  private static final class PrefixReader extends StringReader {
    private boolean hasEnded;

    PrefixReader(String text) {
      super(text);
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
      int count = super.read(into, offset, length);
      hasEnded |= count < 0;
      return count;
    }
  }

  /** Some parsers let any character be escaped, and Jackson reads only a hex digit's low byte. */
  private static String withKnownEscapes(String text) {
    var known = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); at++) {
      if (text.charAt(at) != '\\' || at + 1 == text.length()) {
        known.append(text.charAt(at));
        continue;
      }
      char kind = text.charAt(++at);
      known.append("\"'\\bfnrtu".indexOf(kind) < 0 ? "" : "\\").append(kind);
      for (int digit = 0; kind == 'u' && digit < 4 && at + 1 < text.length(); digit++) {
        known.append((char) (text.charAt(++at) & 0xFF));
      }
    }
    return known.toString();
  }

  private static String[] steps(String pointer) {
    String[] steps = pointer.isEmpty() ? new String[0] : pointer.substring(1).split("/", -1);
    for (int i = 0; i < steps.length; i++) {
      steps[i] = steps[i].replace("~1", "/").replace("~0", "~");
    }
    return steps;
  }

  private boolean readsToEnd() {
    try {
      while (reader.peek() != JsonToken.END_DOCUMENT) {
        value(0, 0);
      }
      return true;
    } catch (IOException | NumberFormatException e) {
      return false;
    }
  }

  /** Reads a value that the pointer's steps before this one have led to. */
  private void value(int step, int depth) throws IOException {
    JsonToken token = reader.peek();
    if (!isObjectOrArray(token)) {
      scalar(token, step);
    } else if (depth == MAX_DEPTH) {
      throw new BadBodyException(
          413, "The request's JSON is nested more than " + MAX_DEPTH + " deep.");
    } else if (token == JsonToken.BEGIN_ARRAY) {
      array(step, depth + 1);
    } else {
      object(step, depth + 1);
    }
  }

  private void array(int step, int depth) throws IOException {
    boolean isIndexed = isOnPath(step) && isDigits(steps[step], 0);
    reader.beginArray();
    for (int index = 0; reader.hasNext(); index++) {
      if (isIndexed) {
        value(steps[step].equals(Integer.toString(index)) ? step + 1 : OFF_PATH, depth);
      } else {
        value(step, depth);
      }
    }
    reader.endArray();
  }

  private void object(int step, int depth) throws IOException {
    int asElement = pastZeros(step);
    if (step == steps.length) {
      found.add("");
    }
    reader.beginObject();
    while (reader.hasNext()) {
      String name = reader.nextName();
      int next = follow(step, name);
      value(next == OFF_PATH && asElement != step ? follow(asElement, name) : next, depth);
    }
    reader.endObject();
  }

  private int follow(int step, String name) {
    if (!isOnPath(step) || !steps[step].equalsIgnoreCase(name)) {
      return OFF_PATH;
    }
    if (!steps[step].equals(name)) {
      found.markUncertain();
    }
    return step + 1;
  }

  private void scalar(JsonToken token, int step) throws IOException {
    if (pastZeros(step) != steps.length) {
      reader.skipValue();
      return;
    }
    switch (token) {
      case STRING -> found.add(reader.nextString());
      case NUMBER -> number(reader.nextString());
      case BOOLEAN -> found.add(Boolean.toString(reader.nextBoolean()));
      default -> {
        reader.skipValue();
        found.add("");
      }
    }
  }

  /** To a binder 7.0, 7.9 and 0.7e1 may all be 7, or a text of its own making. */
  private void number(String text) {
    found.add(text);
    if (isDigits(text, text.startsWith("-") ? 1 : 0) && !text.equals("-0")) {
      return;
    }
    found.markUncertain();
    double size = text.length() <= MAX_DIGITS ? Math.abs(Double.parseDouble(text)) : Double.NaN;
    if (size < 1e20) {
      found.add(size < 0.5 ? "0" : new BigDecimal(text).toBigInteger().toString());
    }
  }

  /** Where the pointer goes on if this value stands for an array of one. */
  private int pastZeros(int step) {
    int next = step;
    while (isOnPath(next) && steps[next].equals("0")) {
      next++;
    }
    return next;
  }

  private boolean isOnPath(int step) {
    return step != OFF_PATH && step < steps.length;
  }

  private static boolean isDigits(String text, int start) {
    for (int at = start; at < text.length(); at++) {
      if (text.charAt(at) < '0' || text.charAt(at) > '9') {
        return false;
      }
    }
    return text.length() > start;
  }
}
