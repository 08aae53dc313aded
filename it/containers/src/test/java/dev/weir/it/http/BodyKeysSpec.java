package dev.weir.it.http;

import static dev.weir.it.harness.Bodies.FORM;
import static dev.weir.it.harness.Bodies.JSON;
import static dev.weir.it.harness.Bodies.LIMIT;
import static dev.weir.it.harness.Bodies.MULTIPART;
import static dev.weir.it.harness.Bodies.chunked;
import static dev.weir.it.harness.Bodies.encoded;
import static dev.weir.it.harness.Bodies.multipart;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Who counts as one client under {@code form:} and {@code json:}. */
@TestInstance(PER_CLASS)
abstract class BodyKeysSpec {
  private App app;
  private int clients;

  @BeforeAll
  void deploy(Deployer deployer) {
    app =
        deployer.deploy(
            """
            trusted-proxies: 127.0.0.1
            rules:
              form:   {match: /form,   limit: 1/h, by: form:u}
              json:   {match: /json,   limit: 1/h, by: json:/u}
              shadow: {match: /shadow, limit: 1/h, by: json:/u, mode: shadow}
              other:  {match: /other,  limit: 9/h}
            """);
  }

  /** A call from a new address, so that only the body can get it refused. */
  private Call post(String path) {
    return app.post(path).header("X-Forwarded-For", "203.0.113." + ++clients);
  }

  private static void assertStatus(int status, Call... calls) {
    for (Call call : calls) {
      assertThat(call.status()).as("%.400s", call).isEqualTo(status);
    }
  }

  @Test
  void noSpellingOfAFormEarnsMoreAttempts() {
    assertThat(post("/form").body(FORM, "u=Alice&p=1").send().body()).isEqualTo("oku=Alice&p=1");

    assertStatus(
        429,
        post("/form").body(FORM, "u=alice"),
        post("/form").body(FORM, "u=+alice"),
        post("/form").body(FORM, "%75=%41LICE"),
        post("/form").body(FORM, "u=decoy&u=alice"),
        post("/form").body(FORM, "u=alice&u=decoy"),
        post("/form?u=alice").body(FORM, "u=decoy"),
        post("/form?u=decoy").body(FORM, "u=alice"),
        post("/form").body("text/plain", "u=alice"),
        post("/form").body(FORM + ";charset=UTF-16BE", "%00u=%00a%00l%00i%00c%00e"),
        post("/form").body(MULTIPART, multipart("alice")),
        chunked(post("/form"), FORM, "p=" + "x".repeat(100_000) + "&u=alice"));
    assertStatus(200, post("/form").body(FORM, "u=decoy"));
  }

  @Test
  void noSpellingOfJsonEarnsMoreAttempts() throws IOException {
    String alice = "{\"u\":\"alice\"}";
    var packed = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(packed)) {
      out.write(alice.getBytes(ISO_8859_1));
    }
    assertThat(post("/json").body(JSON, alice).send().body()).isEqualTo("ok" + alice);

    assertStatus(
        429,
        post("/json").body(JSON, "{\"\\u0075\":\" \\u0041lice\"}"),
        post("/json").body(JSON, "{\"u\":\"decoy\",\"u\":\"alice\"}"),
        post("/json").body(JSON, "{\"U\":[\"alice\"]}"),
        post("/json").body(JSON, "{/**/u:'alice'} and more"),
        post("/json").body(JSON, encoded(alice, "UTF-16")),
        post("/json").body("application/vnd.login+json", alice),
        post("/json").body(FORM, alice),
        post("/json").bodyBegins(alice, alice.length()),
        post("/json").header("Content-Encoding", "gzip").body(JSON, packed.toString(ISO_8859_1)),
        chunked(post("/json"), JSON, " ".repeat(LIMIT - alice.length()) + alice));
    assertStatus(200, post("/json").body(JSON, "{\"u\":\"decoy\"}"));
  }

  @Test
  void aNameIsTheSameInEachCharset() {
    assertStatus(200, post("/form").body(FORM, "u=zo%C3%AB"));
    assertStatus(429, post("/form").body(FORM + ";charset=ISO-8859-1", "u=ZO%CB"));
  }

  @Test
  void aBodyWithoutTheFieldIsCountedUnderTheAddress() {
    Call call = post("/json");

    assertThat(call.body(JSON, "{\"p\":").send().body()).isEqualTo("ok{\"p\":");
    assertStatus(
        429, call.body(JSON, "{}"), call.body(JSON, ""), call.body(JSON, "{\"u\":\"bob\"}}"));
    assertStatus(200, call.body(JSON, "{\"u\":\"bob\"}"), post("/json").body(JSON, "{}"));
  }

  @Test
  void aLengthAboveTheLimitGets413BeforeTheUpload() throws IOException {
    Call announced = post("/json").header("Content-Type", JSON).bodyBegins("{", LIMIT + 1);

    assertThat(answerToUnfinished(announced)).startsWith("HTTP/1.1 413");
  }

  @Test
  void aBodyThatIsTooLargeOrDeepGets413() {
    assertStatus(
        413,
        chunked(post("/json"), JSON, " ".repeat(LIMIT + 1)),
        post("/json").body(JSON, "[".repeat(101)));
  }

  @Test
  void aLargeBodyPassesWhereNoRuleEnforcesAKeyFromIt() {
    String body = "x".repeat(LIMIT + 50_000);

    for (Call call :
        new Call[] {
          post("/other").body(JSON, body),
          post("/shadow").body(JSON, body),
          chunked(post("/shadow"), JSON, body)
        }) {
      assertThat(call.send().body().equals("ok" + body)).as("%.200s", call).isTrue();
    }
  }

  @Test
  void aLargeBodyOfAnotherKindIsCountedUnderTheAddress() {
    String body = "x".repeat(LIMIT + 50_000);

    for (String path : new String[] {"/form", "/json"}) {
      Call call = post(path);

      assertThat(call.body("application/octet-stream", body).send().body().equals("ok" + body))
          .isTrue();
      assertThat(chunked(post(path), "text/csv", body).send().body().equals("ok" + body)).isTrue();
      assertStatus(429, call.body("text/plain", "x"));
    }
  }

  @Test
  void anotherTypeHidesNoLargeJson() {
    assertStatus(413, chunked(post("/json"), "image/png", "{\"p\":\"" + "x".repeat(LIMIT - 5)));
  }

  @Test
  void anUploadThatBreaksOffIsNoFailureOfTheServer() throws IOException {
    Call call = post("/json").header("Content-Type", JSON).bodyBegins("{\"u\":\"carol\"}", 100);

    assertThat(answerToUnfinished(call)).matches("(?s)|HTTP/1.1 400.*");
    assertStatus(200, post("/json").body(JSON, "{\"u\":\"carol\"}"));
  }

  private static String answerToUnfinished(Call call) throws IOException {
    try (Socket socket = call.open(null)) {
      socket.shutdownOutput();
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }
}
