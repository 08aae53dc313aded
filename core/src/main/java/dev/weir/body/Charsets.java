package dev.weir.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The charsets that an application might read a body in. */
final class Charsets {
  /** What a decoder puts in the place of bytes that it cannot read. */
  static final char UNREADABLE = 0xFFFD;

  /** What applications choose, and what the Servlet specification falls back to. */
  private static final List<Charset> DEFAULTS = List.of(UTF_8, ISO_8859_1);

  private Charsets() {}

  /** The known charsets among those that the headers and the server name. */
  static List<Charset> declared(List<String> contentTypes, @Nullable String ofServer) {
    List<String> names = HeaderValue.parameters(contentTypes, "charset");
    if (ofServer != null) {
      names.add(ofServer);
    }
    List<Charset> charsets = new ArrayList<>(names.size());
    for (String name : names) {
      addOnce(charsets, named(name, UTF_8));
    }
    return charsets;
  }

  static Charset named(String name, Charset otherwise) {
    return Objects.requireNonNullElse(named(name), otherwise);
  }

  static @Nullable Charset named(String name) {
    return name.equalsIgnoreCase("UTF-8") ? UTF_8 : Known.BY_NAME.get(name);
  }

  static List<Charset> withDefaults(List<Charset> declared) {
    return DEFAULTS.containsAll(declared) ? DEFAULTS : both(declared, DEFAULTS);
  }

  static boolean isDefault(Charset charset) {
    return DEFAULTS.contains(charset);
  }

  /**
   * Gives each text that a JSON parser might be given, or make of the bytes itself. They come one
   * at a time, since each is a copy of the body.
   */
  static void forEachJsonText(byte[] body, List<Charset> declared, Consumer<String> action) {
    Charset detected = detected(body);
    List<Charset> charsets =
        detected == null ? withDefaults(declared) : both(declared, List.of(detected));
    boolean isAscii = false;
    for (Charset charset : charsets) {
      if (isAscii && isDefault(charset)) {
        continue;
      }
      String text = new String(body, charset);
      boolean isBroken = charset.equals(UTF_8) && text.indexOf(UNREADABLE) >= 0;
      isAscii |= charset.equals(UTF_8) && !isBroken && text.length() == body.length;
      action.accept(text);
      if (isBroken) {
        action.accept(laxUtf8(body));
      }
    }
  }

  /** What a byte order mark says, or the zeros of a first character that is ASCII. */
  private static @Nullable Charset detected(byte[] body) {
    if (body.length < 4) {
      return null;
    }
    int first = (body[0] & 0xFF) << 8 | (body[1] & 0xFF);
    if (first == 0) {
      return Charset.forName("UTF-32BE");
    }
    if (first == 0xFFFE || body[1] == 0) {
      return body[2] == 0 && body[3] == 0 ? Charset.forName("UTF-32LE") : UTF_16LE;
    }
    if (first == 0xFEFF || body[0] == 0) {
      return UTF_16BE;
    }
    return first == 0xEFBB ? UTF_8 : null;
  }

  /** UTF-8 as Jackson reads it: a character may take more bytes than it needs. */
  private static String laxUtf8(byte[] body) {
    var text = new StringBuilder(body.length);
    for (int at = 0; at < body.length; ) {
      int lead = body[at++];
      int ones = Integer.numberOfLeadingZeros(~lead << 24 | 0xFFFFFF);
      int point = lead & (0xFF >> ones);
      int missing = Math.max(0, ones - 1);
      for (; missing > 0 && at < body.length && (body[at] & 0xC0) == 0x80; missing--) {
        point = point << 6 | (body[at++] & 0x3F);
      }
      boolean isRead = missing == 0 && ones != 1 && ones <= 4 && Character.isValidCodePoint(point);
      text.appendCodePoint(isRead ? point : UNREADABLE);
    }
    return text.toString();
  }

  private static List<Charset> both(List<Charset> first, List<Charset> second) {
    List<Charset> all = new ArrayList<>(first);
    second.forEach(charset -> addOnce(all, charset));
    return all;
  }

  private static <T> void addOnce(List<T> list, T item) {
    if (!list.contains(item)) {
      list.add(item);
    }
  }

  /** {@link Charset#forName} searches the class path for each unknown name that a client sends. */
  private static final class Known {
    static final Map<String, Charset> BY_NAME = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
      for (Charset charset : Charset.availableCharsets().values()) {
        BY_NAME.put(charset.name(), charset);
        charset.aliases().forEach(alias -> BY_NAME.put(alias, charset));
      }
    }
  }
}
