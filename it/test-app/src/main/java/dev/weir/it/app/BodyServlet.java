package dev.weir.it.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.Part;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.Objects;
import java.util.UUID;

/**
 * Answers with what it reads of the body, in the way that the header Test-Read names, after the
 * dispatch in Test-Via and with the charset in Test-Charset.
 */
public final class BodyServlet extends HttpServlet {
  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String via =
        request.getDispatcherType() == DispatcherType.REQUEST
            ? request.getHeader("Test-Via")
            : null;
    switch (Objects.requireNonNullElse(via, "nothing")) {
      case "forward" -> request.getRequestDispatcher("/next?u=next").forward(request, response);
      case "include" -> request.getRequestDispatcher("/next?u=next").include(request, response);
      case "async" -> request.startAsync(request, response).dispatch("/next");
      case "bare-async" -> request.startAsync().dispatch("/next");
      case "error" -> response.sendError(HttpServletResponse.SC_CONFLICT);
      default -> answer(request, response);
    }
  }

  private static void answer(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    if (request.getHeader("Test-Read").equals("listener")) {
      AsyncContext async = request.startAsync();
      request.getInputStream().setReadListener(new Echo(request.getInputStream(), async));
    } else {
      response.getOutputStream().write(read(request).getBytes(UTF_8));
    }
  }

  /** Reads in the way that the header Test-Read names. */
  public static String read(HttpServletRequest request) throws IOException, ServletException {
    if (request.getHeader("Test-Charset") != null) {
      request.setCharacterEncoding(request.getHeader("Test-Charset"));
    }
    String way = request.getHeader("Test-Read");
    return way.contains(",") ? readInTurn(request, way) : read(request, way);
  }

  /** Gives a short account of what each way finds or throws, and then empties the connection. */
  private static String readInTurn(HttpServletRequest request, String ways) {
    var text = new StringBuilder();
    for (String way : ways.split(",", 0)) {
      text.append(attempt(request, way)).append('\n');
    }
    attempt(request, "stream");
    return text.toString();
  }

  private static String attempt(HttpServletRequest request, String way) {
    try {
      String found = read(request, way);
      return "%.100s (%d, %x)".formatted(found, found.length(), found.hashCode());
    } catch (IOException | ServletException | RuntimeException e) {
      return (e.getClass().isAnonymousClass() ? e.getClass().getSuperclass() : e.getClass())
          .getName();
    }
  }

  private static String read(HttpServletRequest request, String way)
      throws IOException, ServletException {
    return switch (way) {
      case "reader" -> request.getReader().lines().collect(joining("\n"));
      case "parameters" -> parameters(request);
      case "parts" -> parts(request);
      case "file" -> saved(request);
      case "upload" -> upload(request);
      case "buffer" -> buffered(request.getInputStream());
      case "utf8-reader" -> {
        Servlet61.call(ServletRequest.class, request, "setCharacterEncoding", UTF_8);
        yield request.getReader().readLine();
      }
      default -> new String(request.getInputStream().readAllBytes(), UTF_8);
    };
  }

  private static String parameters(ServletRequest request) {
    return Collections.list(request.getParameterNames()).stream()
        .sorted()
        .map(
            name ->
                "%s=%s%s%s"
                    .formatted(
                        name,
                        request.getParameter(name),
                        Arrays.toString(request.getParameterValues(name)),
                        Arrays.toString(request.getParameterMap().get(name))))
        .collect(joining(" "));
  }

  private static String parts(HttpServletRequest request) throws IOException, ServletException {
    var text = new StringBuilder();
    for (Part part : request.getParts()) {
      text.append(
          "%s %s %s %d %s; "
              .formatted(
                  part.getName(),
                  part.getSubmittedFileName(),
                  part.getContentType(),
                  request.getPart(part.getName()).getSize(),
                  new String(part.getInputStream().readAllBytes(), UTF_8)));
    }
    return text.toString();
  }

  private static String saved(HttpServletRequest request) throws IOException, ServletException {
    var directory = (File) request.getServletContext().getAttribute(ServletContext.TEMPDIR);
    String name = UUID.randomUUID().toString();
    request.getPart("f").write(name);
    return Files.readString(directory.toPath().resolve(name));
  }

  /** Containers differ in what they throw for a form that is too large. */
  private static String upload(HttpServletRequest request) throws IOException {
    try {
      request.getPart("f").write(request.getHeader("Test-File"));
      return "saved for " + request.getParameter("u");
    } catch (ServletException | RuntimeException e) {
      return "refused";
    }
  }

  private static String buffered(ServletInputStream in) throws ServletException {
    var body = new ByteArrayOutputStream();
    ByteBuffer buffer = ByteBuffer.allocate(8192);
    for (int count = 0; count >= 0; ) {
      body.write(buffer.array(), 0, count); // Containers leave the position in different places.
      count = (int) Servlet61.call(ServletInputStream.class, in, "read", buffer.clear());
    }
    return body.toString(UTF_8);
  }

  private static final class Echo implements ReadListener {
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private final ServletInputStream in;
    private final AsyncContext async;

    Echo(ServletInputStream in, AsyncContext async) {
      this.in = in;
      this.async = async;
    }

    @Override
    public void onDataAvailable() throws IOException {
      byte[] buffer = new byte[512];
      while (!in.isFinished() && in.isReady()) {
        body.write(buffer, 0, Math.max(0, in.read(buffer)));
      }
    }

    @Override
    public void onAllDataRead() throws IOException {
      body.writeTo(async.getResponse().getOutputStream());
      async.complete();
    }

    @Override
    public void onError(Throwable thrown) {
      async.complete();
    }
  }
}
