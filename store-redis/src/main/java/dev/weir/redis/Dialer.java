package dev.weir.redis;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;

/** Knows how to log in to the servers and the sentinels of a URL. */
final class Dialer {
  /** No request waits this long; it is for Weir's own threads, and lets a handshake finish. */
  private static final int SHORTEST_MILLIS = 1000;

  private final RedisUrl url;
  private final int timeoutMillis;
  private final @Nullable SSLSocketFactory trust;

  Dialer(RedisUrl url, Duration timeout) {
    this.url = url;
    this.timeoutMillis = (int) Math.max(SHORTEST_MILLIS, timeout.toMillis());
    String ca = url.options().get("ca");
    this.trust = ca == null ? null : trusting(Path.of(ca));
  }

  Line server(HostAndPort address) {
    return new Line(
        address,
        config().user(url.user()).password(url.password()).database(url.database()).build());
  }

  Line sentinel(HostAndPort address) {
    return new Line(
        address,
        config()
            .user(url.options().get("sentinel-user"))
            .password(url.options().get("sentinel-password"))
            .build());
  }

  @SuppressWarnings(
      "deprecation") // SslOptions reads key stores only, and would do so on each connect.
  private DefaultJedisClientConfig.Builder config() {
    return DefaultJedisClientConfig.builder()
        .serverDefaultProtocol()
        .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
        .timeoutMillis(timeoutMillis)
        .ssl(url.isTls())
        .sslSocketFactory(trust);
  }

  private static SSLSocketFactory trusting(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
      anchors.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        anchors.setCertificateEntry("ca" + anchors.size(), certificate);
      }
      if (anchors.size() == 0) {
        throw new GeneralSecurityException();
      }
      TrustManagerFactory managers =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      managers.init(anchors);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException("ca must name a readable file of PEM certificates");
    }
  }
}
