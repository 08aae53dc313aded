package dev.weir.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.config.Placeholders;
import dev.weir.spi.ThrottledLog;
import jakarta.servlet.ServletConfig;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Authenticates operators, by a container role or by a token. */
final class AccessControl {
  /** No rule limits attempts to guess the token, so it must be long. */
  private static final int MIN_TOKEN_LENGTH = 16;

  private final @Nullable String role;
  private final @Nullable String token;
  private final ThrottledLog wrongToken = new ThrottledLog();

  AccessControl(ServletConfig config) {
    role = parameter(config, "role");
    token = parameter(config, "token");
    if (role == null && token == null) {
      throw new IllegalArgumentException(
          "Give it the init-param role (a role of the container's) or token (a secret, as"
              + " ${WEIR_TOKEN}).");
    }
    if (token != null && (token.length() < MIN_TOKEN_LENGTH || !token.matches("[!-~]+"))) {
      throw new IllegalArgumentException(
          "Its token needs at least "
              + MIN_TOKEN_LENGTH
              + " characters, in ASCII and without spaces. Make one with: openssl rand -hex 16");
    }
  }

  private static @Nullable String parameter(ServletConfig config, String name) {
    String written = config.getInitParameter(name);
    String value = written == null ? "" : Placeholders.expand(written).strip();
    return value.isEmpty() ? null : value;
  }

  /** Returns the operator's name for the log, or throws a {@link HttpException}. */
  String authenticate(HttpServletRequest request, HttpServletResponse response) {
    if (role != null && request.isUserInRole(role)) {
      String user = request.getRemoteUser();
      return printable(user == null ? role : user);
    }
    if (token == null) {
      throw new HttpException(
          403, "Sign in to the application as a user who has the operators' role.");
    }
    String authorization = request.getHeader("Authorization");
    if (authorization != null) {
      String[] shown = nameAndToken(authorization);
      // The time that this takes depends on the length of its first argument alone.
      if (MessageDigest.isEqual(shown[1].getBytes(UTF_8), token.getBytes(UTF_8))) {
        String name = shown[0].isBlank() || shown[0].contains(token) ? "someone" : shown[0];
        return printable(name) + " (token, " + printable(request.getRemoteAddr()) + ")";
      }
      wrongToken.sampled(count -> "Weir's console was shown a wrong token (" + count + " so far).");
    }
    response.setHeader("WWW-Authenticate", "Basic realm=\"Weir\", charset=\"UTF-8\"");
    throw new HttpException(
        401, "Give the token: as the password under any name, or as a Bearer token.");
  }

  private static String[] nameAndToken(String authorization) {
    String[] parts = authorization.strip().split(" +", 2);
    String credentials = parts.length < 2 ? "" : parts[1];
    String pair =
        switch (parts[0].toLowerCase(Locale.ROOT)) {
          case "bearer" -> ":" + credentials;
          case "basic" -> decode(credentials);
          default -> "";
        };
    return pair.contains(":") ? pair.split(":", 2) : new String[] {"", ""};
  }

  private static String decode(String base64) {
    try {
      return new String(Base64.getDecoder().decode(base64), UTF_8);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }

  private static String printable(String text) {
    return text.substring(0, Math.min(text.length(), 100)).replaceAll("[\\p{C}\\v]", "?");
  }

  /**
   * Refuses what another site's page asks for, since a browser adds the operator's credentials to
   * it. Scripts send neither header, and browsers send the first only to HTTPS and to localhost.
   */
  static void checkSameOrigin(HttpServletRequest request) {
    String site = request.getHeader("Sec-Fetch-Site");
    String origin = request.getHeader("Origin");
    String host = request.getHeader("Host");
    boolean isSameOrigin =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : origin == null || origin.replaceFirst("^https?://", "").equalsIgnoreCase(host);
    if (!isSameOrigin) {
      throw new HttpException(
          403,
          "The request comes from another site. If it does not, a proxy has changed its Host header.");
    }
  }
}
