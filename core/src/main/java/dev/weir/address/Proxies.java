package dev.weir.address;

import dev.weir.http.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the client's address, believing one header and only from trusted proxies. */
public final class Proxies {
  private static final int CACHED_PEERS = 256;

  /** The other end of a connection. */
  private record Peer(String text, @Nullable Address address, boolean isTrusted) {}

  /** By hash, since a few proxies send all requests. Records are safe to share without a lock. */
  private final @Nullable Peer[] trustedPeers = new Peer[CACHED_PEERS];

  private final List<AddressRange> trusted;
  private final String header;
  private final boolean headerHasParameters;
  private final int ipv6Prefix;
  private final ProxyWarnings warnings;

  public Proxies(List<AddressRange> trusted, String header, int ipv6Prefix) {
    this.trusted = List.copyOf(trusted);
    this.header = header;
    this.headerHasParameters = header.equalsIgnoreCase("Forwarded");
    this.ipv6Prefix = ipv6Prefix;
    this.warnings = new ProxyWarnings(header);
  }

  /** The first hop that is not a trusted proxy; null where the peer has no IP address. */
  public @Nullable Address address(Request request) {
    Peer peer = peer(request);
    return peer.isTrusted ? forwarded(request, peer, request.headers(header)) : peer.address;
  }

  /** The text that the client's address is counted under. */
  public String client(Request request) {
    String text = request.peer();
    if (trusted.isEmpty() && text.indexOf(':') < 0) {
      warnings.checkUntrusted(request);
      return text;
    }
    Peer peer = peer(request);
    Address address = peer.address;
    if (peer.isTrusted) {
      List<String> lines = request.headers(header);
      String client = lastHopAsClient(lines);
      if (client != null) {
        return client;
      }
      address = forwarded(request, peer, lines);
    }
    return address == null ? text : address.client(ipv6Prefix);
  }

  private Peer peer(Request request) {
    String text = request.peer();
    int index = text.hashCode() & (CACHED_PEERS - 1);
    Peer cached = trustedPeers[index];
    if (cached != null && cached.text.equals(text)) {
      return cached;
    }
    Address address = Address.parse(text);
    var peer =
        new Peer(text, address, address != null && AddressRange.anyContains(trusted, address));
    if (peer.isTrusted) {
      trustedPeers[index] = peer;
    } else {
      warnings.checkUntrusted(request);
    }
    return peer;
  }

  /**
   * The usual case behind one proxy: the header ends with an untrusted IPv4 address, which is
   * already the client's text. Null in any other case.
   */
  private @Nullable String lastHopAsClient(List<String> lines) {
    if (headerHasParameters || lines.isEmpty()) {
      return null;
    }
    String line = lines.get(lines.size() - 1);
    int start = line.indexOf(',') < 0 ? 0 : line.lastIndexOf(',') + 1; // indexOf is much faster
    start += line.startsWith(" ", start) ? 1 : 0;
    Address hop = AddressParser.canonicalV4(line, start);
    return hop == null || AddressRange.anyContains(trusted, hop) ? null : line.substring(start);
  }

  private @Nullable Address forwarded(Request request, Peer proxy, List<String> lines) {
    var hops = new HopReader(lines, headerHasParameters);
    Address nearest = hops.next();
    if (nearest == null) {
      warnings.checkTrusted(request);
    }
    Address address = proxy.address;
    for (Address hop = nearest; hop != null; hop = hops.next()) {
      address = hop;
      if (!AddressRange.anyContains(trusted, hop)) {
        break;
      }
    }
    return address;
  }

  /** The same for an address that is given as text. Any other text stays as it is. */
  public String client(String text) {
    Address address = text.indexOf(':') == text.lastIndexOf(':') ? null : Address.parse(text);
    return address == null ? text : address.client(ipv6Prefix);
  }
}
