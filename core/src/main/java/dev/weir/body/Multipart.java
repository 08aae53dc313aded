package dev.weir.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a multipart form. It is lenient, and notes any irregularity that other parsers might read
 * differently, so that a client cannot show Weir one value and the application another.
 */
final class Multipart {
  static final String TYPE = "multipart/form-data";
  static final int MAX_PARTS = 1_000;

  /** The limit of RFC 2046, which also keeps the search for the boundary linear. */
  private static final int MAX_BOUNDARY = 70;

  private static final Pattern BLANK_LINE = Pattern.compile("\n\r?\n");

  /** Escapes and encoded words, which some parsers undo in a name. */
  private static final Pattern ESCAPED_NAME = Pattern.compile("[\\\\%\"']|=\\?");

  private static final Pattern EXTENDED_NAME = Pattern.compile("(?i)\\bname\\*");

  private final List<FormPart> parts = new ArrayList<>();
  private boolean isClosed;
  private boolean isIrregular;

  Multipart(byte[] body, String boundary, Charset ofHeaders) {
    String bytes = new String(body, ISO_8859_1);
    String dashes = "--" + boundary;
    // Only a line's start is searched for a boundary of any length.
    String sought = boundary.length() > MAX_BOUNDARY ? "\n" + dashes : dashes;
    Matcher blankLine = BLANK_LINE.matcher(bytes);
    int start = -1;
    int at = bytes.startsWith(dashes) ? 0 : find(bytes, sought, dashes, 0);
    for (; at >= 0; at = find(bytes, sought, dashes, at + dashes.length())) {
      int after = at + dashes.length();
      boolean isLast = bytes.startsWith("--", after);
      int lineEnd = isLast ? after : lineEnd(bytes, after);
      if (lineEnd < 0 || (start >= 0 && bytes.charAt(at - 1) != '\n')) {
        isIrregular = true;
        continue;
      }
      boolean isAfterCrlf = bytes.startsWith("\r\n", at - 2);
      isIrregular |= isClosed || (at > 0 && !isAfterCrlf);
      if (start >= 0) {
        add(body, blankLine.region(start, at), at - (isAfterCrlf ? 2 : 1), ofHeaders);
      }
      isClosed |= isLast;
      start = isLast ? -1 : lineEnd;
    }
    if (start >= 0) {
      add(body, blankLine.region(start, body.length), body.length, ofHeaders);
    }
  }

  private static int find(String bytes, String sought, String dashes, int from) {
    int at = bytes.indexOf(sought, from);
    return at < 0 ? at : at + sought.length() - dashes.length();
  }

  /** Where the line feed is, if nothing but padding comes before it. */
  private static int lineEnd(String bytes, int from) {
    int at = from;
    while (at < bytes.length() && " \t\r".indexOf(bytes.charAt(at)) >= 0) {
      at++;
    }
    return bytes.startsWith("\n", at) ? at : -1;
  }

  private void add(byte[] body, Matcher blankLine, int end, Charset ofHeaders) {
    if (parts.size() == MAX_PARTS) {
      throw new BadBodyException(413, "The request's form has more than " + MAX_PARTS + " parts.");
    }
    if (!blankLine.find()) {
      isIrregular = true;
      return;
    }
    int start = blankLine.regionStart();
    isIrregular |= body[blankLine.start() - 1] != '\r' || blankLine.group().length() < 3;
    String head = new String(body, start, blankLine.start() - start, ofHeaders);
    parts.add(new FormPart(head, body, Math.min(blankLine.end(), end), end));
  }

  static void search(
      byte[] body, String boundary, List<Charset> charsets, String name, FieldValues found) {
    for (Charset charset : charsets) {
      var form = new Multipart(body, boundary, charset);
      if (body.length > 0 && (form.isIrregular || !form.isClosed)) {
        found.markUncertain();
      }
      Charset ofForm = form.charset(charset);
      for (FormPart part : form.parts) {
        if (isNamed(part, name, found)) {
          for (byte[] value : contents(part, found)) {
            found.add(new String(value, charset));
            found.add(new String(value, part.charset(ofForm)));
          }
        }
      }
    }
  }

  private static boolean isNamed(FormPart part, String wanted, FieldValues found) {
    List<String> names = part.parameter("Content-Disposition", "name");
    if (names.size() != 1
        || ESCAPED_NAME.matcher(names.get(0)).find()
        || part.headers("Content-Disposition").stream().anyMatch(EXTENDED_NAME.asPredicate())
        || !part.parameter("Content-Type", "boundary").isEmpty()) {
      found.markUncertain();
    }
    return names.stream()
        .anyMatch(name -> FieldName.matches(name.replace("\\", ""), wanted, found));
  }

  /** Containers ignore a transfer encoding, and the mail parsers of JAX-RS runtimes undo it. */
  private static List<byte[]> contents(FormPart part, FieldValues found) {
    List<String> codings = part.headers("Content-Transfer-Encoding");
    if (!codings.stream().allMatch(coding -> coding.matches("(?i)7bit|8bit|binary"))) {
      found.markUncertain();
    }
    byte[] bytes = part.bytes();
    if (HeaderValue.areAll(codings, "quoted-printable")) {
      String escaped = new String(bytes, ISO_8859_1).replace("=\r\n", "").replace("%", "%25");
      String plain = UrlEncoded.unescape(escaped.replace('=', '%'), ISO_8859_1.name());
      return List.of(bytes, plain.getBytes(ISO_8859_1));
    }
    try {
      return HeaderValue.areAll(codings, "base64")
          ? List.of(bytes, Base64.getMimeDecoder().decode(bytes))
          : List.of(bytes);
    } catch (IllegalArgumentException e) {
      return List.of(bytes);
    }
  }

  /** The charset that HTML's field {@code _charset_} names. */
  Charset charset(Charset otherwise) {
    return parts.stream()
        .filter(part -> part.name().equals("_charset_"))
        .findFirst()
        .map(part -> Charsets.named(new String(part.bytes(), US_ASCII), otherwise))
        .orElse(otherwise);
  }

  List<FormPart> parts() {
    return parts;
  }

  boolean isPlain() {
    return !isIrregular && parts.stream().allMatch(FormPart::isPlain);
  }

  boolean isClosed() {
    return isClosed;
  }
}
