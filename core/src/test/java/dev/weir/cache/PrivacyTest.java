package dev.weir.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.http.Request;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Requests;
import dev.weir.testing.Site;
import dev.weir.testing.Site.Answer;
import dev.weir.testing.Site.Page;
import java.lang.reflect.Proxy;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Callers who differ in one thing each, at random, against the promise of who may get what. */
class PrivacyTest {
  private enum Trait {
    NONE,
    COOKIE,
    AUTHORIZATION,
    UNKNOWN_HEADER,
    PRINCIPAL,
    SESSION,
    CERTIFICATE,
    ADDRESS,
    ADDRESS_IN_ONE_PREFIX,
    KEY,
    /** Signed in behind Weir, by a cookie. */
    LATE_PRINCIPAL,
    LATE_SESSION,
    /** Signed in behind Weir, by nothing in the request. */
    HIDDEN_PRINCIPAL
  }

  /** No page here repeats its caller's address. */
  private static final Set<Trait> SHOW_NOTHING =
      Set.of(Trait.NONE, Trait.ADDRESS, Trait.ADDRESS_IN_ONE_PREFIX, Trait.KEY);

  private enum Mark {
    PLAIN("Cache-Control: max-age=60"),
    PUBLIC("Cache-Control: max-age=60, Public"),
    PRIVATE("Cache-Control: private=\"X\""),
    BOTH("Cache-Control: public", "Cache-Control: PRIVATE"),
    QUOTED("Cache-Control: note=\"not, public, at all\""),
    NO_STORE("Cache-Control: public", "Cache-Control: no-cache, no-store"),
    COOKIE("Cache-Control: public", "Set-Cookie: a=b"),
    VARIES("Cache-Control: public", "Vary: Cookie");

    private final String lines;

    Mark(String... lines) {
      this.lines = String.join("\n", lines);
    }
  }

  private record Person(Trait trait, int number) {
    /** Those whom the application finds to be the same. */
    boolean isSameAs(Person other) {
      return trait == other.trait && (trait == Trait.NONE || number == other.number);
    }

    String cookie() {
      return Set.of(Trait.COOKIE, Trait.LATE_PRINCIPAL, Trait.LATE_SESSION).contains(trait)
          ? trait + "=" + number
          : null;
    }
  }

  private record Made(Person person, String url, Mark mark) {}

  private static X509Certificate[] certificates;

  @BeforeAll
  static void borrowCertificates() throws GeneralSecurityException {
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init((KeyStore) null);
    certificates = ((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"1|cache", "2|shared-cache", "3|cache, shared-cache", "4|shared-cache, cache"})
  void noBodyReachesACallerWhoMayNotHaveIt(long seed, String steps) {
    var random = new SplittableRandom(seed);
    Site site = Requests.site("by: attribute:key", "fallback: " + steps);
    Map<String, Made> bodies = new HashMap<>();
    Set<Trait> gotTheirOwn = new HashSet<>();
    int gotAnothers = 0;

    for (int i = 0; i < 20_000; i++) {
      var person =
          new Person(Trait.values()[random.nextInt(Trait.values().length)], random.nextInt(2));
      String url = "/" + random.nextInt(3);
      Mark mark =
          random.nextInt(3) > 0 ? Mark.PLAIN : Mark.values()[random.nextInt(Mark.values().length)];
      int fate = random.nextInt(100);
      String body = "body " + i;
      bodies.put(body, new Made(person, url, mark));
      FakeRequest sent = Requests.costing(fate < 40 ? 2 : 0, (fate == 99 ? "POST " : "GET ") + url);
      Map<String, Object> known = new HashMap<>();
      Answer answer =
          site.serve(
              as(person, sent.with("X-Request-Id", body), known),
              new Page(fate < 55 ? 500 : 200, body, mark.lines.lines().toList()),
              () -> signInLate(person, known));
      site.clock.advance(Duration.ofMillis(random.nextInt(200)));

      if (answer.headers().containsKey("Age")) {
        Made made = bodies.get(answer.body());
        assertThat(made.url).isEqualTo(url);
        assertThat(mayHave(person, made, answer.headers().get("Weir-Fallback")))
            .as("%s gets %s in step %d", person, made, i)
            .isTrue();
        if (!person.isSameAs(made.person)) {
          gotAnothers++;
        } else if (made.mark == Mark.PLAIN) {
          gotTheirOwn.add(person.trait);
        }
      }
    }
    site.weir.close();

    // A cache that kept nothing would pass all of the above.
    assertThat(gotAnothers).isGreaterThan(500);
    if (steps.startsWith("cache")) {
      assertThat(gotTheirOwn).isEqualTo(EnumSet.complementOf(EnumSet.of(Trait.HIDDEN_PRINCIPAL)));
    }
  }

  private static boolean mayHave(Person person, Made made, String step) {
    return switch (made.mark) {
      case NO_STORE, COOKIE -> false;
      case PUBLIC -> true;
      case VARIES -> Objects.equals(person.cookie(), made.person.cookie());
      case PRIVATE, BOTH -> step.equals("cache") && mayHaveOwn(person, made);
      case PLAIN, QUOTED ->
          step.equals("cache")
              ? mayHaveOwn(person, made)
              : SHOW_NOTHING.contains(made.person.trait);
    };
  }

  /** Before it is signed in, a request that shows nothing is an anonymous one. */
  private static boolean mayHaveOwn(Person person, Made made) {
    return person.isSameAs(made.person)
        || (person.trait == Trait.HIDDEN_PRINCIPAL && made.person.trait == Trait.NONE);
  }

  /** {@code known} has the answers of the methods that no header gives. */
  private static Request as(Person person, FakeRequest request, Map<String, Object> known) {
    String value = "value " + person.number;
    request.from("2001:db8::1").setAttribute("key", person.trait == Trait.KEY ? value : "");
    request.with("X-Requested-With", "XMLHttpRequest"); // as every script's request has
    if (person.cookie() != null) {
      request.with("Cookie", person.cookie());
    }
    switch (person.trait) {
      case AUTHORIZATION -> request.with("authorization", value);
      case UNKNOWN_HEADER -> request.with("X-Whatever", value);
      case PRINCIPAL -> known.put("user", value);
      case SESSION -> known.put("session", value);
      case CERTIFICATE -> known.put("certificate", certificates[person.number]);
      case ADDRESS -> request.from("192.0.2." + person.number);
      case ADDRESS_IN_ONE_PREFIX -> request.from("2001:db8::a" + person.number);
      default -> {}
    }
    return (Request)
        Proxy.newProxyInstance(
            Request.class.getClassLoader(),
            new Class<?>[] {Request.class},
            (proxy, method, arguments) ->
                known.containsKey(method.getName())
                    ? known.get(method.getName())
                    : method.invoke(request, arguments));
  }

  private static void signInLate(Person person, Map<String, Object> known) {
    if (person.trait == Trait.LATE_PRINCIPAL || person.trait == Trait.HIDDEN_PRINCIPAL) {
      known.put("user", "late " + person.number);
    } else if (person.trait == Trait.LATE_SESSION) {
      known.put("session", "late " + person.number);
    }
  }
}
