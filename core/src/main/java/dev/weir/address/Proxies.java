package dev.weir.address;

import dev.weir.http.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the client's address, believing one header and only from trusted proxies. */
public final class Proxies {
  private final List<Range> trusted;
  private final String header;
  private final boolean headerHasParameters;
  private final int ipv6Prefix;
  private final ProxyWarnings warnings;

  public Proxies(List<Range> trusted, String header, int ipv6Prefix) {
    this.trusted = List.copyOf(trusted);
    this.header = header;
    this.headerHasParameters = header.equalsIgnoreCase("Forwarded");
    this.ipv6Prefix = ipv6Prefix;
    this.warnings = new ProxyWarnings(header);
  }

  /** The first hop that is not a trusted proxy; null where the peer has no IP address. */
  public @Nullable Address address(Request request) {
    Address address = Address.parse(request.peer());
    if (address == null || !Range.anyContains(trusted, address)) {
      warnings.checkUntrusted(request);
      return address;
    }
    var hops = new HopReader(request.headers(header), headerHasParameters);
    Address nearest = hops.next();
    if (nearest == null) {
      warnings.checkTrusted(request);
    }
    for (Address hop = nearest; hop != null; hop = hops.next()) {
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
      warnings.checkUntrusted(request);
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
}
