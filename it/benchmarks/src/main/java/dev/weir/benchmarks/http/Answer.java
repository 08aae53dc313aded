package dev.weir.benchmarks.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Verify;
import jakarta.servlet.Filter;
import jakarta.servlet.Servlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A response as a client got it, which a servlet or a filter can give again with no other work. */
public final class Answer {
  private static final Pattern CONTAINERS_OWN =
      Pattern.compile("(?i)Date|Server|Content-Length|Content-Type");

  private final int status;
  private final List<Map.Entry<String, String>> received = new ArrayList<>();
  private final List<Map.Entry<String, String>> headers;
  private final @Nullable String type;
  private final byte[] body;

  /** Reads a response that has a {@code Content-Length}, or no body. */
  public Answer(InputStream in) throws IOException {
    status = Integer.parseInt(line(in).substring("HTTP/1.1 ".length()).substring(0, 3));
    for (String line = line(in); !line.isEmpty(); line = line(in)) {
      String[] parts = line.split(": *", 2);
      received.add(Map.entry(parts[0], parts[1]));
    }
    headers = received.stream().filter(h -> !CONTAINERS_OWN.matcher(h.getKey()).matches()).toList();
    type = header("Content-Type").orElse(null);
    body = in.readNBytes(header("Content-Length").map(Integer::parseInt).orElse(0));
  }

  /** Sends the very request that wrk does, since a cache tells callers apart by their headers. */
  public static Answer to(URI uri, String... headers) throws IOException {
    try (Socket socket = ask(uri, headers)) {
      return new Answer(new BufferedInputStream(socket.getInputStream()));
    }
  }

  /** Connects, and sends a GET. */
  public static Socket ask(URI uri, String... headers) throws IOException {
    var socket = new Socket(uri.getHost(), uri.getPort());
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    var request = new StringBuilder("GET " + uri.getPath() + " HTTP/1.1\r\n");
    request.append("Host: " + uri.getAuthority() + "\r\n");
    Stream.of(headers).forEach(header -> request.append(header).append("\r\n"));
    socket.getOutputStream().write((request + "\r\n").getBytes(ISO_8859_1));
    return socket;
  }

  private static String line(InputStream in) throws IOException {
    var line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException(line.toString());
      }
      line.append((char) c);
    }
    return line.toString().strip();
  }

  /** Throws unless it has this status. */
  public Answer expect(int expected) {
    Verify.verify(status == expected, "Expected %s, but got %s %s", expected, status, received);
    return this;
  }

  public Optional<String> header(String name) {
    return received.stream()
        .filter(header -> header.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  public int length() {
    return body.length;
  }

  public Filter asFilter() {
    return (request, response, chain) -> write((HttpServletResponse) response);
  }

  public Servlet asServlet() {
    return new HttpServlet() {
      @Override
      protected void doGet(HttpServletRequest request, HttpServletResponse response)
          throws IOException {
        write(response);
      }
    };
  }

  private void write(HttpServletResponse response) throws IOException {
    response.setStatus(status);
    for (Map.Entry<String, String> header : headers) {
      response.addHeader(header.getKey(), header.getValue());
    }
    response.setContentType(type);
    response.setContentLength(body.length);
    response.getOutputStream().write(body);
  }
}
