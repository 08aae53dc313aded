package dev.weir.it.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import dev.weir.it.harness.War;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The steps that answer in place of a plain refusal. */
@TestInstance(PER_CLASS)
abstract class FallbacksSpec {
  private static final String BUSY = "<p>Un café, and we are back</p>";

  private App app;

  @BeforeAll
  void deploy(Deployer deployer) {
    String yaml =
        """
        rules:
          file:     {match: /file,     limit: 1/h, fallback: file:/WEB-INF/busy.html}
          status:   {match: /status,   limit: 1/h, fallback: file:/WEB-INF/empty.json 200}
          away:     {match: /away,     limit: 1/h, fallback: "redirect:https://lite.example/a?b=c"}
          redirect: {match: /heavy/*,  limit: 1/h, fallback: redirect:/heavy/lite}
          proceed:  {match: [/proceed, /guarded], limit: 1/h, fallback: proceed}
          guard:    {match: /guarded,  limit: 3/h}
          class:
            match: /class
            limit: 1/h
            fallback: class:dev.weir.it.app.ApologyResponder, file:/WEB-INF/busy.html
          throwing:
            match: /throwing
            limit: 1/h
            fallback: class:dev.weir.it.app.ThrowingResponder
          next-step:
            match: /next-step
            limit: 1/h
            fallback: class:dev.weir.it.app.ThrowingResponder, file:/WEB-INF/busy.html
        """;
    War war = deployer.war().file("/WEB-INF/busy.html", BUSY).file("/WEB-INF/empty.json", "[]");
    app = deployer.deploy(war.yaml(yaml));
  }

  /** Answers this call as a refused one, whether or not the limit of 1 is spent yet. */
  private static Response refused(Call call) {
    call.send();
    return call.send();
  }

  private static void assertAnsweredBy(String step, int status, Response response) {
    assertThat(response.status()).isEqualTo(status);
    assertThat(response.header("Weir-Fallback")).isEqualTo(step);
    assertThat(response.retryAfter()).isPositive();
    assertThat(response.remaining()).isZero();
  }

  @Test
  void aFileKeepsTheStatusOfTheRefusal() {
    Response response = refused(app.get("/file"));

    assertAnsweredBy("file", 429, response);
    assertThat(response.header("Content-Type")).startsWith("text/html");
    assertThat(response.header("Cache-Control")).isEqualTo("no-store");
    assertThat(response.body()).isEqualTo(BUSY);
  }

  @Test
  void aFileMayAnswerAReadWithSuccess() {
    Response response = refused(app.get("/status"));

    assertAnsweredBy("file", 200, response);
    assertThat(response.header("Content-Type")).startsWith("application/json");
    assertThat(response.header("Cache-Control")).isEqualTo("no-store");
    assertThat(response.body()).isEqualTo("[]");
  }

  @Test
  void aFileNeverAnswersAWriteWithSuccess() {
    assertAnsweredBy("file", 429, refused(app.post("/status")));
  }

  @Test
  void aRedirectToAPathStaysInTheApplication() {
    Response response = refused(app.get("/heavy/report"));

    assertAnsweredBy("redirect", 307, response);
    assertThat(response.header("Location")).endsWith(app.contextPath() + "/heavy/lite");
  }

  @Test
  void aRedirectToAUrlIsSentAsWritten() {
    assertThat(refused(app.get("/away")).header("Location"))
        .isEqualTo("https://lite.example/a?b=c");
  }

  @Test
  void aRedirectDoesNotLoop() {
    assertAnsweredBy(null, 429, refused(app.get("/heavy/lite")));
  }

  @Test
  void proceedTellsTheApplicationAndTheClient() {
    Call call = app.get("/proceed").peer("203.0.113.1");

    Response passed = call.send();
    assertThat(passed.body()).isEqualTo("ok");
    assertThat(passed.header("Weir-Fallback")).isNull();

    Response degraded = call.send();
    assertAnsweredBy("proceed", 200, degraded);
    assertThat(degraded.body()).isEqualTo("degraded");
  }

  @Test
  void proceedStillMeetsTheOtherRules() {
    assertThat(app.get("/guarded").peer("203.0.113.2").exhaust()).isEqualTo(3);
  }

  @Test
  void aClassOfTheApplicationAnswers() {
    Response response = refused(app.get("/class"));

    assertAnsweredBy("class", 202, response);
    assertThat(response.header("X-Apology")).isEqualTo("sincere");
    assertThat(response.body()).isEqualTo("Sorry: class refused /class");
  }

  @Test
  void aClassThatDeclinesOrThrowsLeavesItToTheNextStep() {
    assertAnsweredBy("file", 429, refused(app.post("/class")));
    assertAnsweredBy("file", 429, refused(app.get("/next-step")));
  }

  @Test
  void whenNoStepAnswersThePlainRefusalStands() {
    Response response = refused(app.get("/throwing"));

    assertAnsweredBy(null, 429, response);
    assertThat(response.header("Content-Type")).startsWith("application/problem+json");
    assertThat(app.log()).contains("ThrowingResponder");
  }
}
