package dev.weir.redis.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** A new self-signed certificate for 127.0.0.1, and for no name. */
public final class Certificate {
  private static final String PASSWORD = "changeit";

  private final Path file;
  private final Path key;
  private final SSLSocketFactory trust;

  public Certificate(Path folder) throws IOException, GeneralSecurityException {
    Path keys = folder.resolve("keys.p12");
    String arguments =
        "-genkeypair -alias redis -keyalg EC -dname CN=test -ext san=ip:%s -storepass %s -keystore"
            .formatted(RedisServer.HOST, PASSWORD);
    List<String> keytool = new ArrayList<>(List.of(arguments.split(" ", -1)));
    keytool.add(0, Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool.add(keys.toString());
    new ProcessBuilder(keytool).redirectError(Redirect.DISCARD).start().onExit().join();

    KeyStore store = KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray());
    file =
        pem(folder.resolve("cert.pem"), "CERTIFICATE", store.getCertificate("redis").getEncoded());
    key =
        pem(
            folder.resolve("key.pem"),
            "PRIVATE KEY",
            store.getKey("redis", PASSWORD.toCharArray()).getEncoded());
    var managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    managers.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, managers.getTrustManagers(), null);
    trust = context.getSocketFactory();
  }

  private static Path pem(Path file, String kind, byte[] content) throws IOException {
    String text = Base64.getMimeEncoder(64, "\n".getBytes(US_ASCII)).encodeToString(content);
    return Files.writeString(
        file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(kind, text, kind));
  }

  /** The certificate in PEM. */
  public Path file() {
    return file;
  }

  SSLSocketFactory trust() {
    return trust;
  }

  List<String> settings() {
    return List.of(
        "tls-cert-file \"" + file + '"',
        "tls-ca-cert-file \"" + file + '"',
        "tls-key-file \"" + key + '"',
        "tls-auth-clients no",
        "tls-replication yes",
        "tls-cluster yes");
  }
}
