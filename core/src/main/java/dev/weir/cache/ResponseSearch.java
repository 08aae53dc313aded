package dev.weir.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/**
 * Searches a response's headers and decompressed body for texts, a chunk at a time. A body that
 * cannot be read to its end is taken to hold every text.
 */
final class ResponseSearch {
  private static final int CHUNK = 16 * 1024;

  /** Of a longer text only the beginning is looked for. */
  private static final int MAX_TEXT = 256;

  /** Chunks overlap by the longest text with every character escaped. */
  private static final int OVERLAP = 6 * MAX_TEXT;

  /** A shorter text is in any page by chance, so it counts only as a word of its own. */
  private static final int MIN_TEXT = 5;

  private static final int MIN_WORD = 3;

  private static final int MAX_INFLATION = 50;
  private static final int ALWAYS_SEARCHED_BYTES = 1 << 20;
  private static final Pattern ESCAPE =
      Pattern.compile("%\\p{XDigit}{2}|&#?\\w{2,6};|\\\\u\\p{XDigit}{4}");
  private static final Pattern NO_WORD = Pattern.compile("\\P{Alnum}+");

  private final List<Map.Entry<String, String>> headers;
  private final byte[] body;
  private boolean hasGivenUp;

  ResponseSearch(List<Map.Entry<String, String>> headers, byte[] body) {
    this.headers = headers;
    this.body = body;
  }

  /** Finds a text by its letters and digits, however HTML, JSON or a URL has escaped the rest. */
  static Predicate<String> forText(String text) {
    String beginning = text.substring(0, Math.min(text.length(), MAX_TEXT));
    String letters = letters(beginning);
    if (letters.length() < MIN_WORD) {
      return chunk -> false;
    }
    if (letters.length() < MIN_TEXT) {
      Pattern alone =
          Pattern.compile("(?<!\\p{Alnum})" + Pattern.quote(beginning) + "(?!\\p{Alnum})");
      return chunk -> chunk.contains(beginning) && alone.matcher(chunk).find();
    }
    // A quick pre-check: few chunks contain the longest word.
    String word =
        NO_WORD
            .splitAsStream(ESCAPE.matcher(beginning).replaceAll(" "))
            .max(Comparator.comparingInt(String::length))
            .orElse("");
    return chunk -> chunk.contains(word) && letters(chunk).contains(letters);
  }

  private static String letters(String text) {
    var letters = new StringBuilder(text.length());
    Matcher escape = ESCAPE.matcher(text);
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c < 128 && Character.isLetterOrDigit(c)) {
        letters.append(c);
      } else if ((c == '%' || c == '&' || c == '\\')
          && escape.region(at, text.length()).lookingAt()) {
        at = escape.end() - 1;
      }
    }
    return letters.toString();
  }

  /** The keys of the tests that a header or a chunk of the body passes. */
  Set<String> find(Map<String, Predicate<String>> tests) {
    Set<String> found = new TreeSet<>();
    if (tests.isEmpty()) {
      return found;
    }
    headers.forEach(header -> search(header.getValue(), tests, found));
    try (InputStream in = decoded()) {
      byte[] chunk = new byte[OVERLAP + CHUNK];
      int kept = 0;
      long left = Math.max(ALWAYS_SEARCHED_BYTES, (long) MAX_INFLATION * body.length);
      for (int read; (read = in.readNBytes(chunk, kept, CHUNK)) > 0; left -= read) {
        if (left <= 0) {
          throw new IOException("inflates too far");
        }
        int length = kept + read;
        // Without its zeros, ASCII in UTF-16 or UTF-32 reads as in any other charset.
        search(new String(chunk, 0, length, ISO_8859_1).replace("\0", ""), tests, found);
        kept = Math.min(length, OVERLAP);
        System.arraycopy(chunk, length - kept, chunk, 0, kept);
      }
    } catch (IOException e) {
      hasGivenUp = true;
      found.addAll(tests.keySet());
    }
    return found;
  }

  /** Whether {@link #find} could not read the body to its end. */
  boolean hasGivenUp() {
    return hasGivenUp;
  }

  private static void search(
      String chunk, Map<String, Predicate<String>> tests, Set<String> found) {
    tests.forEach(
        (key, test) -> {
          if (!found.contains(key) && test.test(chunk)) {
            found.add(key);
          }
        });
  }

  private InputStream decoded() throws IOException {
    var in = new ByteArrayInputStream(body);
    String encoding =
        headers.stream()
            .filter(header -> header.getKey().equalsIgnoreCase("Content-Encoding"))
            .map(header -> header.getValue().strip().toLowerCase(Locale.ROOT))
            .collect(joining(","));
    return switch (encoding) {
      case "", "identity" -> in;
      case "gzip", "x-gzip" -> new GZIPInputStream(in);
      case "deflate" -> new InflaterInputStream(in);
      default -> throw new IOException("unknown encoding");
    };
  }
}
