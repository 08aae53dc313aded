package dev.weir.it.oneclient;

import static dev.weir.it.harness.Bodies.FORM;
import static dev.weir.it.harness.Bodies.JSON;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** The requests of the client that does its worst. Each has another address of its IPv6 prefix. */
final class BadClient {
  /** The most values that Weir takes for one field of a body. */
  static final int MOST_NAMES = 8;

  static final int LARGE = 1_000_000;

  /** All of a large body but its last byte. */
  static final byte[] NEARLY_ALL = largeJson().substring(0, LARGE - 1).getBytes(ISO_8859_1);

  static final byte[] FIRST_BYTE = {'{'};

  private final App app;
  private final AtomicInteger calls = new AtomicInteger();

  BadClient(App app) {
    this.app = app;
  }

  Call get(String path) {
    return call("GET", path);
  }

  Call call(String method, String path) {
    int serial = calls.incrementAndGet();
    return app.call(method, path)
        .header("X-Forwarded-For", "2001:db8::%x:%x".formatted(serial >> 16, serial & 0xffff));
  }

  /** A wrong password for so many made-up names, which are the same for one batch. */
  Call guess(int batch, int count) {
    return call("POST", "/login")
        .body(FORM, "password=wrong&" + names(batch, count, "username=%s", "&"));
  }

  /** JSON with the made-up names of this batch. */
  Call write(String path, int batch) {
    return call("POST", path)
        .body(JSON, "{\"to\": [" + names(batch, MOST_NAMES, "\"%s\"", ",") + "]}");
  }

  /** Announces JSON of this length, and sends none of it. */
  Call announce(String path, int length) {
    return call("POST", path).header("Content-Type", JSON).bodyBegins("", length);
  }

  private static String largeJson() {
    String start = "{\"to\": \"nobody\", \"text\": \"";
    return start + "x".repeat(LARGE - start.length() - 2) + "\"}";
  }

  private static String names(int batch, int count, String format, String separator) {
    return IntStream.range(0, count)
        .mapToObj(index -> format.formatted("name" + batch + "-" + index))
        .collect(joining(separator));
  }
}
