package dev.weir.address;

import dev.weir.http.Request;
import dev.weir.observe.Notice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the client's address, believing one header and only from trusted proxies. */
public final class Proxies {
  private final List<Range> trusted;
  private final String header;
  private final boolean headerHasParameters;
  private final int ipv6Prefix;
  private final Notice untrusted = new Notice();

  public Proxies(List<Range> trusted, String header, int ipv6Prefix) {
    this.trusted = List.copyOf(trusted);
    this.header = header;
    this.headerHasParameters = header.equalsIgnoreCase("Forwarded");
    this.ipv6Prefix = ipv6Prefix;
  }

  /** The first hop that is not a trusted proxy; null where the peer has no IP address. */
  public @Nullable Address address(Request request) {
    Address address = Address.parse(request.peer());
    if (address == null || !Range.anyContains(trusted, address)) {
      warnOfIgnoredHeader(request);
      return address;
    }
    var hops = new Hops(request.headers(header), headerHasParameters);
    for (Address hop = hops.next(); hop != null; hop = hops.next()) {
      address = hop;
      if (!Range.anyContains(trusted, hop)) {
        break;
      }
    }
    return address;
  }

  /** The text that the client's address is counted under. */
  public String client(Request request) {
    String peer = request.peer();
    if (trusted.isEmpty() && peer.indexOf(':') < 0) {
      warnOfIgnoredHeader(request);
      return peer;
    }
    Address address = address(request);
    return address == null ? peer : address.client(ipv6Prefix);
  }

  /** The same for an address that is given as text. Any other text stays as it is. */
  public String client(String text) {
    Address address = text.indexOf(':') == text.lastIndexOf(':') ? null : Address.parse(text);
    return address == null ? text : address.client(ipv6Prefix);
  }

  private void warnOfIgnoredHeader(Request request) {
    if (!untrusted.isGiven() && request.header(header) != null) {
      untrusted.once(
          () ->
              "Weir ignored a forwarding header from "
                  + request.peer().replaceAll("[^\\w.:%\\[\\]-]", "?")
                  + ", which is not in trusted-proxies. If that is your proxy, add it there:"
                  + " until then, all callers behind it are counted as one.");
    }
  }
}
