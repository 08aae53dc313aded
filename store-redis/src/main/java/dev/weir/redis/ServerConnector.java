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
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;

/** Makes connections to a URL's servers and sentinels, with its credentials and TLS. */
final class ServerConnector {
  /** No request waits this long; it is for Weir's own threads, and lets a handshake finish. */
  private static final int SHORTEST_MILLIS = 1000;

  /** Nothing can cut a connect short, and closing waits for it. */
  private static final int LONGEST_CONNECT_MILLIS = 2000;

  private final RedisUrl url;
  private final int timeoutMillis;
  private final @Nullable SSLSocketFactory trust;

  ServerConnector(RedisUrl url, Duration timeout) {
    this.url = url;
    this.timeoutMillis = (int) Math.max(SHORTEST_MILLIS, timeout.toMillis());
    String ca = url.options().get("ca");
    this.trust = ca == null ? null : trusting(Path.of(ca));
  }

  int timeoutMillis() {
    return timeoutMillis;
  }

  ServerConnection server(HostAndPort address) {
    return new ServerConnection(address, config(url.user(), url.password(), url.database()));
  }

  ServerConnection sentinel(HostAndPort address) {
    Map<String, String> options = url.options();
    return new ServerConnection(
        address, config(options.get("sentinel-user"), options.get("sentinel-password"), 0));
  }

  // SslOptions reads key stores only, and would do so on each connect.
  @SuppressWarnings("deprecation")
  private JedisClientConfig config(@Nullable String user, @Nullable String password, int database) {
    return DefaultJedisClientConfig.builder()
        .user(user)
        // With no password Jedis skips the login, and would act as the default user.
        .password(user != null && password == null ? "" : password)
        .database(database)
        .serverDefaultProtocol()
        .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
        .connectionTimeoutMillis(Math.min(timeoutMillis, LONGEST_CONNECT_MILLIS))
        .socketTimeoutMillis(timeoutMillis)
        .ssl(url.isTls())
        .sslSocketFactory(trust)
        .build();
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
