package dev.weir.it.app.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.it.app.Journal;
import dev.weir.it.app.Page;
import dev.weir.it.app.Timeout;
import dev.weir.jaxrs.RateLimit;
import jakarta.annotation.Priority;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.ServiceUnavailableException;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.ext.Provider;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Does what {@code PageServlet} does. It is suspended for the path {@code later.page}. */
@Path("{rule}")
public class Pages {
  @QueryParam("way")
  @DefaultValue("text")
  String way = "";

  @QueryParam("pad")
  int padding;

  @QueryParam("header")
  List<String> headers = List.of();

  @HeaderParam(Page.FAIL)
  @Nullable String fail;

  @HeaderParam(Journal.HEADER)
  @Nullable String journal;

  @POST
  @Path("a.page")
  public Response post() {
    return ("held".equals(fail) ? held(200) : Response.status(fail == null ? 204 : 409)).build();
  }

  private Response.ResponseBuilder held(int status) {
    StreamingOutput body = Journal.of(journal)::stream;
    return Response.status(status).type("text/plain").entity(body);
  }

  @GET
  @Path("later.page")
  public void later(@Suspended AsyncResponse response) {
    if ("timeout".equals(fail)) {
      response.setTimeout(Timeout.MILLIS, TimeUnit.MILLISECONDS);
    } else if ("async-throw".equals(fail)) {
      new Thread(() -> response.resume(new IllegalStateException(Page.FAILURE))).start();
    } else {
      Response answer = get();
      new Thread(() -> response.resume(answer)).start();
    }
  }

  @GET
  @Path("a.page")
  public Response get() {
    if (fail != null) {
      return fail(fail).tag("failed").build();
    }
    String text = Page.text(padding);
    Response.ResponseBuilder response = Response.ok().type("text/plain;charset=UTF-8");
    switch (way) {
      case "latin" -> response.entity(text).type("text/plain;charset=ISO-8859-1");
      case "bytes" -> response.entity(text.getBytes(UTF_8)).type("application/octet-stream");
      case "stream", "broken" -> response.entity(stream(text, true, way.equals("broken")));
      default -> response.entity(text);
    }
    headers.forEach(header -> response.header(header.split(":", 2)[0], header.split(":", 2)[1]));
    return response.build();
  }

  @GET
  @Path("annotated.page")
  @RateLimit(value = "1/h", by = "query:id", fallback = "shared-cache", cacheIgnore = "cookie:_ga*")
  public Response annotated() {
    return get();
  }

  private Response.ResponseBuilder fail(String way) {
    return switch (way) {
      case "status", "async" -> Response.status(502);
      case "body" -> Response.serverError().type("text/html").entity("It broke. ".repeat(10_000));
      case "error" -> throw new ServiceUnavailableException();
      case "missing" -> Response.status(404);
      case "held" -> held(404);
      case "missing-error" -> throw new NotFoundException();
      case "private" -> Response.ok("yours", "text/plain").header("Cache-Control", "private");
      case "half" -> Response.ok(stream("half", false, true), "text/plain");
      default -> throw new IllegalStateException(Page.FAILURE);
    };
  }

  private static StreamingOutput stream(String text, boolean flushes, boolean breaks) {
    return out -> {
      out.write(text.getBytes(UTF_8));
      if (flushes) {
        out.flush();
      }
      if (breaks) {
        throw new IllegalStateException(Page.FAILURE);
      }
    };
  }

  /** Adds headers to every response, and compresses for {@code gzip=behind}. */
  @Provider
  @Priority(Priorities.ENTITY_CODER)
  public static class Finish implements ContainerResponseFilter, WriterInterceptor {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      response.getHeaders().add("X-Filtered", Page.serial());
      if (request.getProperty("stamped") == null) {
        response.getHeaders().add("X-Stamp", Page.serial());
      }
      if ("behind".equals(request.getUriInfo().getQueryParameters().getFirst("gzip"))
          && "gzip".equals(request.getHeaderString("Accept-Encoding"))) {
        request.setProperty("gzip", true);
      }
    }

    @Override
    public void aroundWriteTo(WriterInterceptorContext context) throws IOException {
      if (context.getProperty("gzip") == null) {
        context.proceed();
        return;
      }
      context.getHeaders().putSingle("Content-Encoding", "gzip");
      var gzip = new GZIPOutputStream(context.getOutputStream());
      context.setOutputStream(gzip);
      context.proceed();
      gzip.finish();
    }
  }
}
