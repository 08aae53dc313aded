package dev.weir.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;

/** Reads {@code name=value&name=value}. */
final class UrlEncoded {
  static final String TYPE = "application/x-www-form-urlencoded";
  static final int MAX_FIELDS = 10_000;

  private UrlEncoded() {}

  /**
   * Containers undo the escapes and then decode the bytes. JAX-RS runtimes decode the body first,
   * and the escapes perhaps in another charset.
   */
  static void search(byte[] body, List<Charset> charsets, String name, FieldValues found) {
    String bytes = new String(body, ISO_8859_1);
    search(bytes, true, charsets, name, found);
    for (Charset charset : charsets) {
      String text = charset.equals(ISO_8859_1) ? bytes : new String(body, charset);
      if (!text.equals(bytes)) {
        search(text, false, charsets, name, found);
      }
    }
  }

  private static void search(
      String form, boolean isBytes, List<Charset> charsets, String name, FieldValues found) {
    split(
        form,
        (sent, value) -> {
          for (Charset charset : charsets) {
            if (FieldName.matches(decode(sent, isBytes, charset), name, found)) {
              found.add(decode(value, isBytes, charset));
              if (!isWellEscaped(value)) {
                found.markUncertain();
              }
            }
          }
          if (!isWellEscaped(sent)) {
            found.markUncertain();
          }
        });
  }

  /** Gives the fields as a container does that skips the broken ones. */
  static void parse(byte[] body, Charset charset, BiConsumer<String, String> fields) {
    split(
        new String(body, ISO_8859_1),
        (name, value) -> {
          if (!name.isEmpty() && isWellEscaped(name) && isWellEscaped(value)) {
            fields.accept(decode(name, true, charset), decode(value, true, charset));
          }
        });
  }

  /** Undoes percent-escapes alone. */
  static String unescape(String raw, String charset) {
    return decode(raw.replace("+", "%2B"), true, Charsets.named(charset, ISO_8859_1));
  }

  private static void split(String form, BiConsumer<String, String> fields) {
    int count = 0;
    for (int start = 0; start < form.length(); ) {
      if (++count > MAX_FIELDS) {
        throw new BadBodyException(
            413, "The request's form has more than " + MAX_FIELDS + " fields.");
      }
      int ampersand = form.indexOf('&', start);
      int end = ampersand < 0 ? form.length() : ampersand;
      int equals = start;
      while (equals < end && form.charAt(equals) != '=') {
        equals++;
      }
      fields.accept(form.substring(start, equals), form.substring(Math.min(equals + 1, end), end));
      start = end + 1;
    }
  }

  /** Where each character stands for a byte, escaped and plain ones are decoded together. */
  private static String decode(String raw, boolean isBytes, Charset charset) {
    if (Charsets.isDefault(charset) && isPlain(raw)) {
      return raw;
    }
    var text = new StringBuilder(raw.length());
    byte[] run = new byte[raw.length()];
    int length = 0;
    for (int at = 0; at < raw.length(); at++) {
      char next = raw.charAt(at) == '+' ? ' ' : raw.charAt(at);
      int escaped = next == '%' ? escape(raw, at) : -1;
      if (escaped >= 0) {
        run[length++] = (byte) escaped;
        at += 2;
      } else if (isBytes) {
        run[length++] = (byte) next;
      } else {
        text.append(length == 0 ? "" : new String(run, 0, length, charset)).append(next);
        length = 0;
      }
    }
    return text.append(new String(run, 0, length, charset)).toString();
  }

  /** The byte, or a negative number. Like URLDecoder, takes a sign and the digits of any script. */
  private static int escape(String raw, int percent) {
    if (percent + 2 >= raw.length()) {
      return -1;
    }
    char first = raw.charAt(percent + 1);
    int low = Character.digit(raw.charAt(percent + 2), 16);
    boolean isSign = first == '+' || (first == '-' && low == 0);
    return (isSign ? 0 : Character.digit(first, 16)) << 4 | low;
  }

  private static boolean isPlain(String raw) {
    for (int at = 0; at < raw.length(); at++) {
      char next = raw.charAt(at);
      if (next == '%' || next == '+' || next > 0x7F) {
        return false;
      }
    }
    return true;
  }

  static boolean isWellEscaped(String raw) {
    for (int at = raw.indexOf('%'); at >= 0; at = raw.indexOf('%', at + 1)) {
      if (at + 2 >= raw.length()
          || !HexFormat.isHexDigit(raw.charAt(at + 1))
          || !HexFormat.isHexDigit(raw.charAt(at + 2))) {
        return false;
      }
    }
    return true;
  }
}
