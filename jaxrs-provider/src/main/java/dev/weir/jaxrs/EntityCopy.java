package dev.weir.jaxrs;

import dev.weir.cache.Head;
import dev.weir.engine.ResponseCapture;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Copies an entity as the last writer interceptor leaves it. Response filters run for a replay too,
 * so of their headers only those that describe these bytes are kept.
 */
final class EntityCopy {
  private static final String ENCODING = "Content-Encoding";
  private static final Pattern OF_THE_BYTES =
      Pattern.compile("(?i)Content-(?!Security).*|ETag|Last-Modified");

  private final Visit visit;
  private final ResponseCapture backup;

  private final OutputStream unfiltered;
  private final Map<String, List<String>> ofResource;
  private ContainerResponseContext response;
  private boolean hasBegun;
  private boolean isEncodedBelow;

  /** Set once the entity's writer has returned. An interceptor may write more when it is closed. */
  private volatile @Nullable Head written;

  /** Whether the server will tell the headers that the servlet filters in front end up with. */
  private boolean awaitsOuter;

  private @Nullable Map<String, List<String>> finalOuter;
  private boolean isWhole;

  /** Takes the response before the application's filters have seen it. */
  EntityCopy(Visit visit, ResponseCapture backup, ContainerResponseContext response) {
    this.visit = visit;
    this.backup = backup;
    this.response = response;
    this.unfiltered = response.getEntityStream();
    this.ofResource = backup.isCopying() ? headers() : Map.of();
  }

  @SuppressWarnings("ReferenceEquality")
  void filtered(ContainerResponseContext response) {
    this.response = response;
    if (response.getEntityStream() != unfiltered) {
      backup.giveUp(
          "a response filter replaces the entity stream, behind which nothing can be seen");
    }
    if (backup.wantsHead()) {
      backup.check(head());
    }
  }

  /** Writes the entity. */
  void proceed(WriterInterceptorContext context) throws IOException {
    // Jersey shows request filters a HEAD as a GET.
    if (hasBegun || !visit.view().method().equals("GET")) {
      backup.giveUp();
    }
    hasBegun = true;
    if (!backup.isCopying()) {
      context.proceed();
      return;
    }
    awaitsOuter = visit.view().server().whenHeadersAreFinal(this::headersAreFinal);
    context.setOutputStream(new Tee(context.getOutputStream(), context.getHeaders()));
    try {
      context.proceed();
    } catch (IOException | RuntimeException | Error e) {
      backup.giveUp();
      throw e;
    }
    written = head();
    visit
        .exchange()
        .tracker()
        .onEnd(
            outcome -> {
              if (outcome.status() == 200) {
                bodyEnded();
              }
            });
  }

  private synchronized void headersAreFinal(ServerRequest.@Nullable OuterHeaders outer) {
    if (finalOuter == null && backup.isCopying()) {
      finalOuter = read(outer);
      keepIfReady();
    }
  }

  private synchronized void bodyEnded() {
    if (written != null) {
      isWhole = true;
      backup.awaitHead();
      keepIfReady();
    }
  }

  private void keepIfReady() {
    Head head = written;
    if (head != null && isWhole && (finalOuter != null || !awaitsOuter) && backup.isCopying()) {
      backup.keep(finalOuter == null ? head : with(finalOuter, head));
    }
  }

  private static Map<String, List<String>> read(ServerRequest.@Nullable OuterHeaders outer) {
    Map<String, List<String>> headers = new HashMap<>();
    if (outer != null) {
      outer.names().forEach(name -> headers.put(name, outer.get(name)));
    }
    return headers;
  }

  private Map<String, List<String>> headers() {
    Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    response
        .getStringHeaders()
        .forEach(
            (name, lines) ->
                lines.stream()
                    .filter(Objects::nonNull)
                    .forEach(
                        line -> headers.computeIfAbsent(name, n -> new ArrayList<>()).add(line)));
    return headers;
  }

  private Head head() {
    Map<String, List<String>> all = headers();
    if (isEncodedBelow) {
      all.remove(ENCODING);
    }
    List<Map.Entry<String, String>> own = new ArrayList<>();
    all.forEach(
        (name, lines) -> {
          boolean isOfBytes = OF_THE_BYTES.matcher(name).matches();
          lines.stream()
              .filter(line -> isOfBytes || ofResource.getOrDefault(name, List.of()).contains(line))
              .forEach(line -> own.add(Map.entry(name, line)));
        });
    String type = all.getOrDefault("Content-Type", List.of()).stream().findFirst().orElse(null);
    long length = isEncodedBelow ? -1 : response.getLength();
    return with(
        read(visit.view().server().outerHeaders()),
        new Head(
            response.getStatus(), type, length, name -> all.getOrDefault(name, List.of()), own));
  }

  /** Adds what the servlet filters in front have set. */
  private static Head with(Map<String, List<String>> outer, Head head) {
    if (outer.isEmpty()) {
      return head;
    }
    Map<String, List<String>> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : outer.keySet()) {
      List<String> lines = all.computeIfAbsent(name, n -> new ArrayList<>(head.all().apply(n)));
      // Runtimes differ in whether the entity's header replaces a filter's, so what a filter
      // forbids still holds, and what it allows does not.
      boolean isOverridden = name.equalsIgnoreCase("Cache-Control") && !lines.isEmpty();
      outer.getOrDefault(name, List.of()).stream()
          .filter(line -> !lines.contains(line))
          .map(line -> isOverridden ? line.replaceAll("(?i)public", "") : line)
          .forEach(lines::add);
    }
    return new Head(
        head.status(),
        head.contentType(),
        head.length(),
        name -> all.containsKey(name) ? all.get(name) : head.all().apply(name),
        head.own());
  }

  private final class Tee extends WatchedOutput {
    private final Map<String, ?> headers;

    Tee(OutputStream out, Map<String, ?> headers) {
      super(out);
      this.headers = headers;
    }

    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      super.write(bytes, offset, length);
      backup.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      super.close(); // first, since filters in front set headers when the response is committed
      ServerRequest server = visit.view().server();
      if (written != null && (!awaitsOuter || server.isCommitted())) {
        headersAreFinal(server.outerHeaders());
      }
      bodyEnded();
    }

    /** CXF compresses below the interceptors, and says so in their headers. */
    @Override
    void watch(Call call) throws IOException {
      boolean wasEncoded = headers.containsKey(ENCODING);
      try {
        call.run();
      } catch (IOException | RuntimeException e) {
        backup.giveUp();
        throw e;
      }
      isEncodedBelow |= !wasEncoded && headers.containsKey(ENCODING);
    }
  }
}
