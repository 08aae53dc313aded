package dev.weir.jaxrs;

import dev.weir.spi.ResponseListener;
import dev.weir.spi.ResponseListener.Head;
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
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Shows a response to its {@link ResponseListener}. The entity is copied as the last writer
 * interceptor leaves it, and watched for bandwidth and its last byte in the entity stream below.
 * Response filters run for a replay too, so of their headers only those that describe these bytes
 * are cached.
 */
final class WatchedEntity implements ResponseListener.Response {
  private static final String ENCODING = "Content-Encoding";
  private static final Pattern OF_THE_BYTES =
      Pattern.compile("(?i)Content-(?!Security).*|ETag|Last-Modified");

  private final RestExchange rest;
  private final ResponseListener listener;

  private final @Nullable OutputStream unfiltered;
  private final Map<String, List<String>> ofResource;
  private ContainerResponseContext response;
  private boolean hasBegun;
  private boolean isEncodedBelow;
  private volatile boolean isCommitted;

  /** The request whose entity stream is watched; another one comes with each forward. */
  private @Nullable RestRequestView watchedFor;

  /** Set once the entity's writer has returned. An interceptor may write more when it is closed. */
  private volatile @Nullable Head written;

  /** Whether the server will tell the headers that the servlet filters in front end up with. */
  private boolean awaitsOuter;

  private @Nullable Map<String, List<String>> finalOuter;

  /** Set at the body's end, and given the head once that is final. */
  private @Nullable Consumer<Head> cache;

  /** Takes the response before the application's filters have seen it. */
  WatchedEntity(RestExchange rest, ResponseListener listener, ContainerResponseContext response) {
    this.rest = rest;
    this.listener = listener;
    this.response = response;
    this.unfiltered = listener.isCopying() ? response.getEntityStream() : null;
    this.ofResource = listener.isCopying() ? headers() : Map.of();
  }

  @SuppressWarnings("ReferenceEquality")
  void filtered(ContainerResponseContext response) {
    this.response = response;
    if (listener.isCopying() && response.getEntityStream() != unfiltered) {
      listener.discardCopy(
          "a response filter replaces the entity stream, behind which nothing can be seen");
    }
    listener.onHead(this);
  }

  /** Puts the listener's stream below the entity, once, and only if it has one. */
  @SuppressWarnings("ReferenceEquality")
  void watchStream() {
    OutputStream below = response.getEntityStream();
    OutputStream watched = listener.watch(below);
    if (watchedFor == rest.view() || watched == below) {
      return;
    }
    watchedFor = rest.view();
    response.setEntityStream(
        new WatchedOutput(watched) {
          private boolean hasOutput;

          @Override
          void watch(Call call) throws IOException {
            if (!hasOutput) {
              hasOutput = true; // Only now have the entity's writers set their headers.
              listener.onHead(WatchedEntity.this);
            }
            call.run();
          }

          @Override
          public void flush() throws IOException {
            super.flush();
            sendHead();
          }
        });
  }

  /** The runtime has sent the head, or is about to. */
  void sendHead() {
    if (watchedFor != null && !isCommitted) {
      isCommitted = true;
      listener.onHead(this);
    }
  }

  /** Writes the entity. */
  void proceed(WriterInterceptorContext context) throws IOException {
    // Jersey shows request filters a HEAD as a GET.
    if (hasBegun || !rest.view().method().equals("GET")) {
      listener.discardCopy(null);
    }
    hasBegun = true;
    if (!listener.isCopying()) {
      context.proceed();
      return;
    }
    awaitsOuter = rest.view().server().whenHeadersAreFinal(this::headersAreFinal);
    context.setOutputStream(
        new Copied(listener.copy(context.getOutputStream()), context.getHeaders()));
    try {
      context.proceed();
    } catch (IOException | RuntimeException | Error e) {
      listener.discardCopy(null);
      throw e;
    }
    written = head();
  }

  private synchronized void headersAreFinal(ServerRequest.@Nullable OuterHeaders outer) {
    if (finalOuter == null && listener.isCopying()) {
      finalOuter = read(outer);
      cacheIfReady();
    }
  }

  @Override
  public synchronized void whenFinal(Consumer<Head> action) {
    if (written == null) {
      listener.discardCopy(null);
    } else {
      cache = action;
      cacheIfReady();
    }
  }

  private void cacheIfReady() {
    Head head = written;
    if (head != null
        && cache != null
        && (finalOuter != null || !awaitsOuter)
        && listener.isCopying()) {
      cache.accept(finalOuter == null ? head : with(finalOuter, head));
    }
  }

  @Override
  public int status() {
    return response.getStatus();
  }

  @Override
  public long length() {
    return Head.parseLength(response.getHeaderString("Content-Length"));
  }

  @Override
  public boolean isCommitted() {
    return isCommitted;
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

  @Override
  public Head head() {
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
        read(rest.view().server().outerHeaders()),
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

  private final class Copied extends WatchedOutput {
    private final Map<String, ?> headers;

    Copied(OutputStream out, Map<String, ?> headers) {
      super(out);
      this.headers = headers;
    }

    @Override
    public void close() throws IOException {
      super.close(); // first, since filters in front set headers when the response is committed
      ServerRequest server = rest.view().server();
      if (written != null) {
        if (!awaitsOuter || server.isCommitted()) {
          headersAreFinal(server.outerHeaders());
        }
        listener.onBodyEnd();
      }
    }

    /** CXF compresses below the interceptors, and says so in their headers. */
    @Override
    void watch(Call call) throws IOException {
      boolean wasEncoded = headers.containsKey(ENCODING);
      call.run();
      isEncodedBelow |= !wasEncoded && headers.containsKey(ENCODING);
    }
  }
}
