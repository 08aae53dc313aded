package dev.weir.rate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;

/**
 * The texts that clients are counted under. A short value is its own key, so that Java callers and
 * requests share a count. All other keys begin with a mark, which no such value does: different
 * clients never meet in one key, and no key is long.
 */
public final class Keys {
  private static final char MARK = '\0';
  private static final int LONGEST = 64;
  private static final int HASH_BYTES = 16;

  private Keys() {}

  /** The key of one value. */
  public static String of(String value) {
    boolean isPlain = value.length() <= LONGEST && (value.isEmpty() || value.charAt(0) != MARK);
    return isPlain ? value : MARK + "#" + hash(value);
  }

  /** The key of an address that stands in for a missing value. */
  public static String standIn(String address) {
    return MARK + "@" + address;
  }

  /** The key of two keys together. */
  public static String join(String first, String second) {
    String joined = MARK + "+" + first.length() + ":" + first + second;
    return joined.length() <= LONGEST ? joined : MARK + "*" + hash(joined);
  }

  /** The key that a client's CORS preflights have to themselves. */
  public static String preflight(String key) {
    return MARK + "?" + key;
  }

  /** 128 bits of SHA-256, in URL-safe Base64. */
  public static String hash(String text) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
      return Base64.getUrlEncoder()
          .withoutPadding()
          .encodeToString(Arrays.copyOf(digest, HASH_BYTES));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java runtime has SHA-256", e);
    }
  }
}
