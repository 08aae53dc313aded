package dev.weir.it.app.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.it.app.Journal;
import dev.weir.it.app.Lingering;
import dev.weir.it.app.Loads;
import dev.weir.it.app.Timeout;
import dev.weir.jaxrs.NoRateLimit;
import dev.weir.jaxrs.WeirFeature;
import jakarta.annotation.Priority;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import jakarta.ws.rs.ext.Providers;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/** Each way for a request to end, once the test lets it. */
@Path("ends")
@Produces("text/plain")
@SuppressWarnings("FutureReturnValueIgnored")
public class Endings {
  @HeaderParam(Journal.HEADER)
  String id = "";

  private Journal journal() {
    return Journal.of(id);
  }

  @GET
  @Path("plain")
  public String plain() {
    return journal().held().join();
  }

  @GET
  @Path("now")
  public String now() {
    return "ok";
  }

  /** A resource can go on after its response only in the code that writes the entity. */
  @GET
  @Path("linger/{how}")
  public void linger(@PathParam("how") String how, @Suspended AsyncResponse later) {
    Response response = lingering(how);
    new Thread(() -> later.resume(response)).start();
  }

  @GET
  @Path("linger/{how:sized|closed|empty}")
  public Response lingering(@PathParam("how") String how) {
    if (how.equals("empty") || how.equals("redirect")) {
      return Response.status(Lingering.status(204)).build();
    }
    StreamingOutput body =
        out ->
            Lingering.after(
                () -> {
                  out.write(new byte[20_000]);
                  out.flush();
                  if (how.equals("closed")) {
                    out.close();
                  }
                });
    return Response.status(Lingering.status(200))
        .header("Content-Length", how.contains("sized") ? 20_000 : null)
        .entity(body)
        .build();
  }

  @POST
  @Path("upload")
  public String upload(String body) {
    return body;
  }

  @POST
  @Path("upload-stream")
  public byte[] uploadStream(InputStream body) throws IOException {
    return body.readAllBytes();
  }

  @POST
  @Path("slow-{kind}")
  public byte[] slowUpload(InputStream body) throws IOException {
    journal().heldOnceWaiting();
    return body.readAllBytes();
  }

  @GET
  @Path("unavailable")
  public Response unavailable() {
    return Response.status(502).entity(journal().held().join()).build();
  }

  @GET
  @Path("empty")
  public void empty() {
    journal().held().join();
  }

  @GET
  @Path("async")
  public void async(@Suspended AsyncResponse response) {
    journal().held().thenAccept(done -> response.resume(Response.accepted(done).build()));
  }

  @GET
  @Path("async-at-once")
  public void asyncAtOnce(@Suspended AsyncResponse response) {
    response.resume(journal().held().join());
  }

  @GET
  @Path("async-stream")
  public void asyncStream(@Suspended AsyncResponse response) {
    StreamingOutput body = stream();
    new Thread(() -> response.resume(Response.ok(body).build())).start();
  }

  @GET
  @Path("async-unmapped")
  public void asyncUnmapped(@Suspended AsyncResponse response) {
    journal().held().thenAccept(done -> response.resume(new IllegalStateException(done)));
  }

  @GET
  @Path("cancelled")
  public void cancelled(@Suspended AsyncResponse response) {
    journal().held().thenRun(response::cancel);
  }

  @GET
  @Path("timeout")
  public void timeout(@Suspended AsyncResponse response) {
    journal().held().join();
    response.setTimeout(Timeout.MILLIS, TimeUnit.MILLISECONDS);
  }

  @GET
  @Path("stage")
  public CompletionStage<String> stage() {
    return journal().held();
  }

  @GET
  @Path("stage-at-once")
  public CompletionStage<String> stageAtOnce() {
    return CompletableFuture.completedFuture(journal().held().join());
  }

  @GET
  @Path("stage-failed")
  public CompletionStage<String> stageFailed() {
    return journal()
        .held()
        .thenApply(
            done -> {
              throw new IllegalStateException(done);
            });
  }

  @GET
  @Path("stream")
  public StreamingOutput stream() {
    return journal()::stream;
  }

  @GET
  @Path("broken-stream")
  public StreamingOutput brokenStream() {
    Journal journal = journal();
    return out -> {
      journal.stream(out);
      throw new IllegalStateException("The application failed, as it was asked to");
    };
  }

  @GET
  @Path("flood")
  public StreamingOutput flood() {
    return journal()::flood;
  }

  @GET
  @Path("sse")
  @Produces(MediaType.SERVER_SENT_EVENTS)
  public void sse(@Context SseEventSink sink, @Context Sse sse) {
    var last = sse.newEvent("done");
    sink.send(sse.newEvent("first"));
    journal().held().thenCompose(done -> sink.send(last)).thenRun(() -> close(sink));
  }

  @GET
  @Path("sse-flood")
  @Produces(MediaType.SERVER_SENT_EVENTS)
  public void sseFlood(@Context SseEventSink sink, @Context Sse sse) {
    flood(sink, sse, sent -> sent < 16_384 && !sink.isClosed());
  }

  /** Never closes its sink, and {@link Deaf} keeps the runtime from learning that it should. */
  @GET
  @Path("sse-deaf")
  @Produces(MediaType.SERVER_SENT_EVENTS)
  public void sseDeaf(@Context SseEventSink sink, @Context Sse sse) {
    flood(sink, sse, sent -> sent < 100);
  }

  private void flood(SseEventSink sink, Sse sse, IntPredicate goesOn) {
    var event = sse.newEvent("x".repeat(65_536));
    sink.send(sse.newEvent("first"));
    journal()
        .held()
        .thenRun(
            () -> {
              for (int i = 0; goesOn.test(i); i++) {
                sink.send(event).toCompletableFuture().join();
              }
            });
  }

  static void close(AutoCloseable sink) {
    try {
      sink.close();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @GET
  @Path("mapped")
  public String mapped() {
    throw new NoSuchElementException(journal().held().join());
  }

  @GET
  @Path("unmapped")
  public String unmapped() throws IOException {
    throw new IOException(journal().held().join());
  }

  @GET
  @Path("error")
  public String error() {
    throw new AssertionError(journal().held().join());
  }

  /** Answers 409 for the one exception. */
  @Provider
  public static class Mapper implements ExceptionMapper<NoSuchElementException> {
    @Override
    public Response toResponse(NoSuchElementException exception) {
      return Response.status(409).build();
    }
  }

  /** Puts a stream that swallows every failure around one method's response. */
  @Provider
  public static class Deaf implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      if (request.getUriInfo().getPath().endsWith("sse-deaf")) {
        response.setEntityStream(
            new PrintStream(response.getEntityStream(), false, UTF_8) {
              /** RESTEasy 7 calls this when the dispatch returns, and then goes on writing. */
              @Override
              public void close() {}
            });
      }
    }
  }

  /** Has the end of a request written to its journal. */
  @Provider
  @Priority(500)
  public static class Watcher implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      String id = request.getHeaderString(Journal.HEADER);
      if (id != null) {
        Journal.of(id)
            .watch(List.copyOf(request.getPropertyNames()).stream().map(request::getProperty));
      }
    }
  }

  /** Takes the place of the control filter where there is no servlet container. */
  @Path("control")
  @Produces("text/plain")
  @NoRateLimit
  public static class Control {
    @GET
    @Path("journal")
    public String journal(@QueryParam("id") String id) {
      return Journal.of(id).toString();
    }

    @GET
    @Path("load")
    public String load(@Context Providers providers) {
      return Loads.of(WeirFeature.weir(providers));
    }

    @GET
    @Path("release")
    public String release(@QueryParam("id") String id) {
      return Journal.of(id).release();
    }
  }
}
