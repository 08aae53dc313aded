package dev.weir.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.concurrent.Callable;
import org.assertj.core.api.Assertions;

/** An HTTP client with cookies of its own. Headers are given as names and values in turn. */
final class Visitor {
  final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .cookieHandler(new CookieManager())
          .build();
  private final int port;

  Visitor(int port) {
    this.port = port;
  }

  /** Expects so many answers with this status, and returns the answer after them. */
  static HttpResponse<String> after(int count, int status, Callable<HttpResponse<String>> request)
      throws Exception {
    for (int i = 1; i <= count; i++) {
      Assertions.assertThat(request.call().statusCode()).as("request %d", i).isEqualTo(status);
    }
    return request.call();
  }

  static String header(HttpResponse<?> response, String name) {
    return response.headers().firstValue(name).orElse(null);
  }

  static String[] basic(String name, String password) {
    byte[] pair = (name + ":" + password).getBytes(UTF_8);
    return new String[] {"Authorization", "Basic " + Base64.getEncoder().encodeToString(pair)};
  }

  HttpResponse<String> get(String path, String... headers)
      throws IOException, InterruptedException {
    return client.send(request(path, headers).build(), BodyHandlers.ofString());
  }

  /** Posts JSON or a form, whichever the body is. */
  HttpResponse<String> post(String path, String body, String... headers)
      throws IOException, InterruptedException {
    String type = body.startsWith("{") ? "application/json" : "application/x-www-form-urlencoded";
    return client.send(
        request(path, headers)
            .header("Content-Type", type)
            .POST(BodyPublishers.ofString(body))
            .build(),
        BodyHandlers.ofString());
  }

  HttpRequest.Builder request(String path, String... headers) {
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
    return headers.length == 0 ? request : request.headers(headers);
  }
}
