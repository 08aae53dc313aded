package dev.weir.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.http.Reply;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the entries of one URL as one value for the shared store. The checksum also covers the
 * URL and the format number, which the value does not contain. Stored times are since the epoch:
 * {@code offset} is epoch time minus steady time.
 *
 * <p>Fields that version 0.1 lacks travel in a last header, which that version can read and writes
 * back unchanged. An entry without the header was made by that version.
 */
final class EntryCodec {
  private static final int FORMAT = 1;
  private static final String EXTRA_FIELDS = "Weir-Entry";

  private EntryCodec() {}

  static byte[] encode(String url, List<CacheEntry> entries, long offset) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(bytes)) {
      out.writeInt(0); // the checksum's place
      for (CacheEntry entry : entries) {
        write(out, entry.scope);
        out.writeBoolean(entry.audience == Audience.PUBLIC);
        out.writeLong(entry.createdAt + offset);
        write(out, String.join(",", entry.variant.names));
        write(out, entry.variant.valuesHash);
        write(out, Objects.requireNonNullElse(entry.content.contentType(), ""));
        List<Map.Entry<String, String>> headers = headers(entry);
        out.writeInt(headers.size());
        for (Map.Entry<String, String> header : headers) {
          write(out, header.getKey());
          write(out, header.getValue());
        }
        out.writeInt(entry.content.contentLength());
        entry.content.writeBody(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    byte[] value = bytes.toByteArray();
    return ByteBuffer.wrap(value).putInt(checksum(url, value)).array();
  }

  private static List<Map.Entry<String, String>> headers(CacheEntry entry) {
    List<Map.Entry<String, String>> headers = new ArrayList<>(entry.content.headers());
    if (!entry.variant.isLegacy) {
      Freshness fresh = entry.freshness;
      String extra =
          fresh.age() + " " + fresh.lifetime() + " " + fresh.limit() + " " + entry.identifierBits;
      headers.add(Map.entry(EXTRA_FIELDS, extra + " " + entry.soleUser));
    }
    return headers;
  }

  /** Gives nothing for a value that is missing or damaged. */
  static List<CacheEntry> decode(String url, byte @Nullable [] value, long offset, long now) {
    if (value == null
        || value.length < Integer.BYTES
        || ByteBuffer.wrap(value).getInt() != checksum(url, value)) {
      return List.of();
    }
    List<CacheEntry> entries = new ArrayList<>();
    try (var in = new DataInputStream(new ByteArrayInputStream(value))) {
      in.readInt();
      while (in.available() > 0) {
        entries.add(entry(url, in, offset, now));
      }
      return entries;
    } catch (IOException | IllegalArgumentException e) {
      return List.of();
    }
  }

  private static CacheEntry entry(String url, DataInputStream in, long offset, long now)
      throws IOException {
    String scope = text(in);
    boolean isPublic = in.readBoolean();
    long createdAt = Math.min(now, in.readLong() - offset); // Another node's clock may be ahead.
    List<String> names = List.copyOf(Cacheability.words(List.of(text(in))));
    String valuesHash = text(in);
    String type = text(in);
    List<Map.Entry<String, String>> headers = new ArrayList<>();
    long[] extra = {};
    for (int left = in.readInt(); left > 0; left--) {
      Map.Entry<String, String> header = Map.entry(text(in), text(in));
      if (header.getKey().equals(EXTRA_FIELDS)) {
        extra = Stream.of(header.getValue().split(" ")).mapToLong(Long::parseLong).toArray();
      } else {
        headers.add(header);
      }
    }
    boolean isLegacy = extra.length < 4;
    var entry =
        new CacheEntry(
            url,
            scope,
            isPublic ? Audience.PUBLIC : isLegacy ? Audience.UNVERIFIED : Audience.SHARED,
            null,
            new Variant(names, valuesHash, isLegacy),
            Reply.replay(type.isEmpty() ? null : type, headers, bytes(in)),
            createdAt,
            isLegacy ? Freshness.UNLIMITED : new Freshness(extra[0], extra[1], extra[2]),
            isLegacy ? -1 : extra[3]);
    entry.soleUser = extra.length > 4 ? extra[4] : 0;
    return entry;
  }

  private static void write(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static String text(DataInputStream in) throws IOException {
    return new String(bytes(in), UTF_8);
  }

  private static byte[] bytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length > in.available()) {
      throw new EOFException();
    }
    return in.readNBytes(length);
  }

  private static int checksum(String url, byte[] value) {
    var sum = new CRC32C();
    sum.update(FORMAT);
    sum.update(url.getBytes(UTF_8));
    sum.update(value, Integer.BYTES, value.length - Integer.BYTES);
    return (int) sum.getValue();
  }
}
