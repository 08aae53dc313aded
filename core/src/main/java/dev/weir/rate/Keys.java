package dev.weir.rate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.UnaryOperator;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Makes the keys that clients are counted under. A short value is its own key, so that Java callers
 * and requests share a count. All other keys begin with a NUL, which no such value does. So
 * different clients never get the same key, and no key is long.
 */
public final class Keys {
  private static final char PREFIX = '\0';
  private static final int MAX_LENGTH = 64;
  private static final int HASH_BYTES = 16;

  private Keys() {}

  /** The key of one value. */
  public static String of(String value) {
    boolean isPlain =
        value.length() <= MAX_LENGTH && (value.isEmpty() || value.charAt(0) != PREFIX);
    return isPlain ? value : PREFIX + "#" + hash(value);
  }

  /** The key of an address, for a request that lacks the value that the rule counts by. */
  public static String ofAddress(String address) {
    return PREFIX + "@" + address;
  }

  /** The key of two keys together. */
  public static String join(String first, String second) {
    String joined = PREFIX + "+" + first.length() + ":" + first + second;
    return joined.length() <= MAX_LENGTH ? joined : PREFIX + "*" + hash(joined);
  }

  /** The key that a client's CORS preflights have to themselves. */
  public static String preflight(String key) {
    return PREFIX + "?" + key;
  }

  /** 128 bits of SHA-256, in URL-safe Base64. */
  public static String hash(String text) {
    try {
      return shorten(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java runtime has SHA-256", e);
    }
  }

  /** As {@link #hash}, but by HMAC: without the secret, nobody can try values against a key. */
  public static UnaryOperator<String> keyedHash(String secret) {
    var key = new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256");
    return text -> {
      try {
        Mac mac = Mac.getInstance(key.getAlgorithm());
        mac.init(key);
        return shorten(mac.doFinal(text.getBytes(UTF_8)));
      } catch (GeneralSecurityException e) {
        throw new AssertionError("every Java runtime has HmacSHA256", e);
      }
    };
  }

  private static String shorten(byte[] digest) {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(Arrays.copyOf(digest, HASH_BYTES));
  }
}
