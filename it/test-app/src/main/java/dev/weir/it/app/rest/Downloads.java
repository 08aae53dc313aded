package dev.weir.it.app.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.it.app.Download;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;

/** Sends the {@link Download} in each way. */
@Path("download")
@Produces("text/plain;charset=UTF-8")
public class Downloads {
  @GET
  @Path("stream")
  public StreamingOutput stream() {
    return out -> out.write(Download.TEXT.getBytes(UTF_8));
  }

  @GET
  @Path("writer")
  public String writer() {
    return Download.TEXT;
  }

  @GET
  @Path("rows")
  public StreamingOutput rows() {
    return out -> {
      for (int i = 0; i < 100_000; i++) {
        out.write(new byte[1000]);
      }
    };
  }

  @GET
  @Path("async")
  public void async(@Suspended AsyncResponse response) {
    new Thread(() -> response.resume(Download.TEXT)).start();
  }

  @GET
  @Path("pieces")
  @Produces(MediaType.SERVER_SENT_EVENTS)
  public void pieces(@Context SseEventSink sink, @Context Sse sse) {
    for (int i = 0; i < Download.PIECES; i++) {
      sink.send(sse.newEvent(Download.PIECE)).toCompletableFuture().join();
    }
    Endings.close(sink);
  }
}
