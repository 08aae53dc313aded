package dev.weir.redis.testing;

import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;

/** How servers let clients in: openly, or over TLS and with the default user's password. */
public final class Access {
  public static final Access OPEN = new Access(null);

  static final String ADMIN_PASSWORD = "admin-password";

  private final Certificate certificate;

  private Access(Certificate certificate) {
    this.certificate = certificate;
  }

  public static Access secured(Certificate certificate) {
    return new Access(certificate);
  }

  boolean isSecured() {
    return certificate != null;
  }

  List<String> settings(int port) {
    if (!isSecured()) {
      return List.of("port " + port);
    }
    List<String> lines = new ArrayList<>(certificate.settings());
    lines.addAll(List.of("port 0", "tls-port " + port, "requirepass " + ADMIN_PASSWORD));
    return lines;
  }

  @SuppressWarnings("deprecation") // SslOptions takes no socket factory.
  JedisClientConfig admin() {
    var config = DefaultJedisClientConfig.builder().serverDefaultProtocol().timeoutMillis(30_000);
    if (isSecured()) {
      config.ssl(true).sslSocketFactory(certificate.trust()).password(ADMIN_PASSWORD);
    }
    return config.build();
  }
}
