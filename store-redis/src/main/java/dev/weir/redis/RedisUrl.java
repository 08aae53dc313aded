package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * The {@code store} setting. {@link java.net.URI} cannot read it: it has several hosts, and its
 * errors would quote the password.
 *
 * @param primary the name that Sentinel knows the primary by; empty without Sentinel
 */
record RedisUrl(
    Kind kind,
    boolean isTls,
    @Nullable String user,
    @Nullable String password,
    List<HostAndPort> hosts,
    String primary,
    int database,
    Map<String, String> options) {

  enum Kind {
    SINGLE,
    SENTINEL,
    CLUSTER
  }

  private static final Pattern URL =
      Pattern.compile(
          "(?i)redis(?<tls>s?)(?:-(?<kind>sentinel|cluster))?://(?:(?<login>.*)@)?(?<hosts>[^/?#]*+)(?<path>[^?#]*+)(?:\\?(?<query>.*))?");
  private static final Pattern HOST =
      Pattern.compile("(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)])(?::(\\d{1,5}))?");

  static RedisUrl parse(String text) {
    Matcher url = URL.matcher(text);
    require(
        url.matches(),
        "expected a URL such as redis://:password@host:6379/0 or redis-sentinel://host:26379/primary");
    Kind kind =
        url.group("kind") == null
            ? Kind.SINGLE
            : Kind.valueOf(url.group("kind").toUpperCase(Locale.ROOT));

    String login = url.group("login");
    require(
        login == null || !login.matches(".*\\?(ca|sentinel-\\w+)=.*"),
        "an @ in an option is written %40");
    int colon = login == null ? -1 : login.indexOf(':');
    String user = login == null || colon <= 0 ? null : decode(login.substring(0, colon));
    String password =
        login == null || colon == login.length() - 1 ? null : decode(login.substring(colon + 1));

    int port = kind == Kind.SENTINEL ? 26379 : 6379;
    List<HostAndPort> hosts =
        Stream.of(url.group("hosts").split(",", -1)).map(host -> host(host.strip(), port)).toList();
    require(
        kind != Kind.SINGLE || hosts.size() == 1,
        "several hosts need redis-sentinel:// or redis-cluster://");

    List<String> path =
        Stream.of(url.group("path").split("/")).filter(part -> !part.isEmpty()).toList();
    String primary = "";
    if (kind == Kind.SENTINEL) {
      require(
          !path.isEmpty(),
          "the primary's name follows the hosts, as redis-sentinel://host:26379/mymaster");
      primary = decode(path.get(0));
      path = path.subList(1, path.size());
    }
    require(
        String.join("/", path).matches("\\d{0,5}"), "only a database's number may follow, as /0");
    int database = path.isEmpty() ? 0 : Integer.parseInt(path.get(0));
    require(kind != Kind.CLUSTER || database == 0, "a Cluster has database 0 only");

    boolean isTls = !url.group("tls").isEmpty();
    return new RedisUrl(
        kind,
        isTls,
        user,
        password,
        hosts,
        primary,
        database,
        options(url.group("query"), kind, isTls));
  }

  private static HostAndPort host(String text, int usualPort) {
    Matcher host = HOST.matcher(text);
    require(
        host.matches(), "expected host or host:port after the ://, with an IPv6 address in [ ]");
    int port = host.group(3) == null ? usualPort : Integer.parseInt(host.group(3));
    require(port >= 1 && port <= 65_535, "a port is from 1 to 65535");
    return new HostAndPort(host.group(1) != null ? host.group(1) : host.group(2), port);
  }

  private static Map<String, String> options(@Nullable String query, Kind kind, boolean isTls) {
    var options = new HashMap<String, String>();
    for (String option : query == null || query.isEmpty() ? new String[0] : query.split("&", -1)) {
      String[] parts = option.split("=", 2);
      require(
          parts.length == 2
              && (parts[0].equals("ca")
                  ? isTls
                  : kind == Kind.SENTINEL && parts[0].matches("sentinel-(user|password)")),
          "the options are ca=FILE with TLS, and sentinel-user and sentinel-password with Sentinel");
      options.put(parts[0], decode(parts[1]));
    }
    return Map.copyOf(options);
  }

  private static String decode(String text) {
    require(
        !text.matches(".*%(?!\\p{XDigit}{2}).*"),
        "a % begins an escape; in a password, write %25 for the sign");
    return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
  }

  private static void require(boolean holds, String reason) {
    if (!holds) {
      throw new IllegalArgumentException(reason);
    }
  }

  @Override
  public String toString() {
    return "RedisUrl";
  }
}
