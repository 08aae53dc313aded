package dev.weir.rule.internal;

import dev.weir.address.Address;
import dev.weir.address.Proxies;
import dev.weir.http.Request;
import org.jspecify.annotations.Nullable;

/** A request while rules look at it. What several rules ask for is worked out once. */
public final class Caller {
  private final Request request;

  /** The request as it first met the rules, before other filters could wrap or forward it. */
  private final Request original;

  private final Proxies proxies;
  private @Nullable String path;
  private @Nullable String welcomeDirectory;
  private @Nullable String client;
  private @Nullable Address address;

  public Caller(Request request, Proxies proxies) {
    this(request, request, proxies);
  }

  private Caller(Request request, Request original, Proxies proxies) {
    this.request = request;
    this.original = original;
    this.proxies = proxies;
  }

  public Request request() {
    return request;
  }

  /** The same request further on. Its method, path and address stay those that it came with. */
  public Caller seenAgain(Request later) {
    var caller = new Caller(later, original, proxies);
    caller.path = path();
    caller.welcomeDirectory = welcomeDirectory;
    caller.client = client;
    return caller;
  }

  public String method() {
    return original.method();
  }

  public String path() {
    if (path == null) {
      path = request.path();
      welcomeDirectory =
          PathPattern.endsInWelcomeFile(path)
              ? path.substring(0, path.lastIndexOf('/') + 1)
              : request.welcomeDirectory();
    }
    return path;
  }

  /** This caller on the request's other path, if rules have asked for the first and it differs. */
  public @Nullable Caller onOtherPath() {
    String other = path == null ? null : request.otherPath();
    if (other == null || other.equals(path)) {
      return null;
    }
    var caller = new Caller(request, proxies);
    caller.path = other;
    return caller;
  }

  /** A second path that the request answers to, if any. */
  public @Nullable String welcomeDirectory() {
    path();
    return welcomeDirectory;
  }

  /** The text that the client's address is counted under. */
  public String client() {
    if (client == null) {
      client = proxies.client(original);
    }
    return client;
  }

  /**
   * Whose share of something scarce the request uses, whatever a rule counts by: the signed-in
   * user's, or else the address's. No user is known in front of the application's sign-in.
   */
  public String sender() {
    String user = request.user();
    return user == null ? client() : " " + user; // No address begins with a space.
  }

  /** The client's address as people write it. */
  public String addressText() {
    Address own = address();
    return own == null ? "unknown" : own.toString();
  }

  public @Nullable Address address() {
    if (address == null) {
      address = proxies.address(original);
    }
    return address;
  }

  /** Whether this is a browser asking for permission to make a cross-origin request. */
  public boolean isPreflight() {
    return method().equals("OPTIONS")
        && request.header("Origin") != null
        && request.header("Access-Control-Request-Method") != null;
  }
}
