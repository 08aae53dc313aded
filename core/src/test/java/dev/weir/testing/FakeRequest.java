package dev.weir.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.body.BodyFields;
import dev.weir.spi.RequestWithBody;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A request made up by a test. */
public final class FakeRequest implements RequestWithBody {
  private final String method;
  private final String[] target;
  private final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Object> attributes = new HashMap<>();
  private String peer = "192.0.2.1";
  private boolean knowsPeer = true;
  private boolean isHttp1;
  private InputStream body = InputStream.nullInputStream();

  /** Takes a line such as {@code GET /a?b=c}. */
  public FakeRequest(String line) {
    String[] parts = line.split(" ", 2);
    method = parts[0];
    target = parts[1].split("\\?", 2);
  }

  public static FakeRequest get(String target) {
    return new FakeRequest("GET " + target);
  }

  public FakeRequest from(String peer) {
    this.peer = peer;
    return this;
  }

  /** As on a server that gives no address. */
  public FakeRequest fromNowhere() {
    knowsPeer = false;
    return from("");
  }

  public FakeRequest with(String header, String value) {
    headers.computeIfAbsent(header, name -> new ArrayList<>()).add(value);
    return this;
  }

  public FakeRequest form(String body) {
    return body("application/x-www-form-urlencoded", body.getBytes(UTF_8));
  }

  public FakeRequest json(String body) {
    return body("application/json", body.getBytes(UTF_8));
  }

  public FakeRequest body(String contentType, byte[] body) {
    return with("Content-Type", contentType)
        .with("Content-Length", Integer.toString(body.length))
        .body(new ByteArrayInputStream(body));
  }

  /** A body without the headers that describe it. */
  public FakeRequest body(InputStream body) {
    this.body = body;
    return this;
  }

  /** As on a server whose stream tells how much of the body has arrived. */
  public FakeRequest overHttp1() {
    isHttp1 = true;
    return this;
  }

  @Override
  public long plainBodyLength() {
    return isHttp1 ? Long.parseLong(header("Content-Length")) : -1;
  }

  /** The body as the application gets it. */
  public InputStream body() {
    return body;
  }

  public BodyFields fields() {
    return new BodyFields(this);
  }

  @Override
  public InputStream openBody() {
    return body;
  }

  @Override
  public void restoreBody(InputStream whole) {
    body = whole;
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public String path() {
    return target[0];
  }

  @Override
  public String contextPath() {
    return "/shop";
  }

  @Override
  public String query() {
    return target.length == 2 ? target[1] : null;
  }

  @Override
  public String host() {
    return headers.getOrDefault("Host", List.of("shop.example")).get(0);
  }

  @Override
  public String url() {
    return "http://" + host() + contextPath() + path();
  }

  @Override
  public Collection<String> headerNames() {
    return headers.keySet();
  }

  @Override
  public String peer() {
    return peer;
  }

  @Override
  public boolean knowsPeer() {
    return knowsPeer;
  }

  @Override
  public String header(String name) {
    return headers(name).stream().findFirst().orElse(null);
  }

  @Override
  public List<String> headers(String name) {
    return headers.getOrDefault(name, List.of());
  }

  @Override
  public String cookie(String name) {
    return header("Cookie-" + name);
  }

  @Override
  public String user() {
    return header("User");
  }

  @Override
  public boolean hasRole(String role) {
    return headers("Role").contains(role);
  }

  @Override
  public String session() {
    return header("Session");
  }

  @Override
  public Object attribute(String name) {
    return attributes.get(name);
  }

  @Override
  public void setAttribute(String name, Object value) {
    attributes.put(name, value);
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return null;
  }
}
