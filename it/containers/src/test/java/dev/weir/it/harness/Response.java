package dev.weir.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An HTTP response. Header names are looked up without regard to case. */
public record Response(int status, Map<String, List<String>> headers, String body) {

  public static Response parse(String bytes) {
    String[] headAndBody = bytes.split("\r\n\r\n", 2);
    assertThat(headAndBody).as("a head and a body").hasSize(2);
    List<String> lines = headAndBody[0].lines().toList();
    var headers = new TreeMap<String, List<String>>(String.CASE_INSENSITIVE_ORDER);
    for (String line : lines.subList(1, lines.size())) {
      String[] field = line.split(":", 2);
      headers.computeIfAbsent(field[0], name -> new ArrayList<>()).add(field[1].strip());
    }
    String body =
        headers.containsKey("Transfer-Encoding") ? unchunk(headAndBody[1]) : headAndBody[1];
    int status = Integer.parseInt(lines.get(0).split(" ", 3)[1]);
    return new Response(status, headers, new String(body.getBytes(ISO_8859_1), UTF_8));
  }

  private static String unchunk(String chunks) {
    var body = new StringBuilder();
    for (int at = 0; at < chunks.length(); ) {
      int data = chunks.indexOf("\r\n", at) + 2;
      int end = data + Integer.parseInt(chunks.substring(at, data - 2), 16);
      body.append(chunks, data, end);
      at = end + 2;
    }
    return body.toString();
  }

  /** The value of a header, or null. A header that was sent twice fails the test. */
  public String header(String name) {
    List<String> values = headers.getOrDefault(name, List.of());
    assertThat(values).as(name).hasSizeLessThan(2);
    return values.isEmpty() ? null : values.get(0);
  }

  /** The members of a comma-separated header, over all its lines. */
  public List<String> list(String name) {
    return headers.getOrDefault(name, List.of()).stream()
        .flatMap(line -> List.of(line.split("\\s*,\\s*")).stream())
        .toList();
  }

  public long limit() {
    return number("X-RateLimit-Limit");
  }

  public long remaining() {
    return number("X-RateLimit-Remaining");
  }

  public long reset() {
    return number("X-RateLimit-Reset");
  }

  public long retryAfter() {
    return number("Retry-After");
  }

  /** The names of the headers that speak of limits and fallbacks. */
  public List<String> weirHeaders() {
    return headers.keySet().stream()
        .filter(name -> name.matches("(?i).*RateLimit.*|Retry-After|Weir-.*"))
        .toList();
  }

  private long number(String name) {
    assertThat(header(name)).as("%s of %s", name, this).isNotNull();
    return Long.parseLong(header(name));
  }
}
