package dev.weir.stress;

import static dev.weir.testing.FakeRequest.get;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.config.SettingException;
import dev.weir.rule.Limit;
import dev.weir.testing.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * What operators write. It is taken and works, or is refused with a {@link SettingException} of one
 * short line with no secret in it. No store is opened but a map.
 */
final class Texts {
  private static final String SECRET = "Zq7xV9kW";

  /** The fuzzer must not choose which files are read or which classes are loaded. */
  private static final Pattern REACHES_OUT = Pattern.compile("(?i)config|(file|class)\\W*+\\w");

  private static Path file;

  static {
    System.setProperty("TOKEN", SECRET);
    System.setProperty("URL", "redis://:" + SECRET + "@127.0.0.1");
  }

  private Texts() {}

  /** A limit is the same when it is written out and read again. */
  static void limits(byte[] input) {
    withRule(
        Weir.builder().set("rules.a.limit", new String(input, UTF_8)),
        site -> {
          List<Limit> limits = limitsOf(site.weir);
          String written = limits.stream().map(Limit::toString).collect(joining(", "));
          if (!limits.isEmpty()) {
            try (Weir again =
                Weir.builder().store("memory").set("rules.a.limit", written).build()) {
              assertThat(describe(limitsOf(again))).as(written).isEqualTo(describe(limits));
            }
          }
          assertThat(site.weir.rule("a").tryAcquire("ann").allowed())
              .isEqualTo(limits.stream().allMatch(limit -> limit.count() > 0));
        });
  }

  private static List<Limit> limitsOf(Weir weir) {
    return weir.control().rules().get(0).limits();
  }

  private static List<String> describe(List<Limit> limits) {
    return limits.stream().map(l -> l.shape() + " " + l.count() + " " + l.capacity()).toList();
  }

  /** The compiled index refuses just the requests that the plain search says match. */
  static void conditions(byte[] input) {
    String text = new String(input, UTF_8);
    if (!REACHES_OUT.matcher(text).find()) {
      withRule(
          Weir.builder().set("rules.a.limit", "0").set("rules.a.except", text),
          site -> site.send(get("/api/7?page=1").with("X-Internal", SECRET).with("Role", "admin")));
      start(Weir.builder().set("rules.a.limit", "0").set("rules.a.match", text))
          .ifPresent(
              site -> {
                var request = get("/api/7?page=1").with("X-Internal", SECRET).with("Role", "admin");
                boolean isMet = !site.weir.control().explain(request).rules().isEmpty();
                assertThat(site.status(request)).isEqualTo(isMet ? 429 : 200);
                site.weir.close();
              });
    }
  }

  /** Lines of {@code key=value}. */
  static void settings(byte[] input) {
    String text = new String(input, UTF_8);
    if (REACHES_OUT.matcher(text).find()) {
      return;
    }
    Weir.Builder builder = Weir.builder().set("limit", "1/s burst 5");
    text.lines()
        .map(line -> (line.contains("=") ? line : line + "=").split("=", 2))
        .forEach(pair -> builder.set(pair[0], pair[1]));
    start(builder)
        .ifPresent(
            site -> {
              Site.Answer answer = site.send(get("/api/7"));
              answer.end();
              Requests.assertWellFormed(answer);
              site.weir.close();
            });
  }

  static void rulesFiles(byte[] input) throws IOException {
    if (REACHES_OUT.matcher(new String(input, UTF_8).replace("\0", "")).find()) {
      return;
    }
    if (file == null) {
      file = Files.createTempFile(Path.of("target"), "weir", ".yaml").toAbsolutePath();
      file.toFile().deleteOnExit();
    }
    Files.write(file, input);
    try {
      Weir.builder().config(file.toString()).check(file.getParent());
    } catch (SettingException e) {
      assertFitToLog(e);
    }
  }

  private static void withRule(Weir.Builder builder, Consumer<Site> check) {
    start(builder.set("rules.a.match", "/*"))
        .filter(site -> !site.weir.control().rules().isEmpty())
        .ifPresent(check.andThen(site -> site.weir.close()));
  }

  static Optional<Site> start(Weir.Builder builder) {
    try {
      return Optional.of(new Site(builder));
    } catch (SettingException e) {
      assertFitToLog(e);
      return Optional.empty();
    }
  }

  private static void assertFitToLog(SettingException e) {
    assertThat(e.getMessage())
        .doesNotContainIgnoringCase(SECRET)
        .doesNotContainPattern("\\p{Cntrl}")
        .doesNotContain(": null.", "For input string")
        .hasSizeLessThan(2000);
    assertThat(e).hasNoCause();
  }
}
