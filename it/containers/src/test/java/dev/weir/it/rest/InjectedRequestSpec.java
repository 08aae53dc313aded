package dev.weir.it.rest;

import static dev.weir.it.harness.Bodies.FORM;
import static dev.weir.it.harness.Bodies.JSON;
import static dev.weir.it.harness.Bodies.MULTIPART;
import static dev.weir.it.harness.Bodies.encoded;
import static dev.weir.it.harness.Bodies.multipart;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import org.junit.jupiter.api.Test;

/** A resource can read from the servlet request what the provider has read before it. */
abstract class InjectedRequestSpec {
  @Test
  void theServletRequestHasTheBody(Deployer deployer) {
    App app =
        deployer.deploy(
            deployer
                .bareWar()
                .application("WeirFeature", "Injected")
                .yaml("{by: form:u, limit: 9/h}"));
    Call call = app.post("/injected?q=1");

    assertThat(call.header("Test-Read", "stream").body(JSON, "{}").send().body()).isEqualTo("{}");
    assertThat(call.header("Test-Read", "reader").body(JSON, "{}").send().body()).isEqualTo("{}");
    assertThat(call.header("Test-Read", "parameters").body(FORM, "u=ann").send().body())
        .isEqualTo("q=1[1][1] u=ann[ann][ann]");
    assertThat(call.header("Test-Read", "parts").body(MULTIPART, multipart("ann")).send().body())
        .isEqualTo("u null null 3 ann; f a b.txt text/plain 8 one\r\ntwo; ");
    assertThat(
            call.header("Test-Read", "parameters").body(MULTIPART, multipart("ann")).send().body())
        .isEqualTo("q=1[1][1] u=ann[ann][ann]");

    Call inUtf8 = call.header("Test-Read", "reader").header("Test-Charset", "UTF-8");
    assertThat(inUtf8.body("text/plain", encoded("zoë", "UTF-8")).send().body()).isEqualTo("zoë");
  }
}
