package dev.weir.it.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A wrong annotation stops the deployment, and the log names its class, method and cause. */
abstract class WrongAnnotationsSpec {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Limit    | Limit.order    | min or month
      Source   | Source.order   | Did you mean "user"?
      Variable | Variable.order | needs {key}
      Name     | Name.order     | Did you mean "export"?
      Both     | Both.order     | cannot stand beside
      Locator  | Below.order    | no request could pass
      """)
  void stopsTheDeployment(String resource, String method, String cause, Deployer deployer) {
    War war =
        deployer
            .bareWar()
            .application("WeirFeature", "Wrong$" + resource)
            .file(ProviderSuite.YAML, "rules: {export: {match: none, limit: 1/h}}");

    assertThat(deployer.failureOf(war).lines())
        .anyMatch(
            line -> line.contains("dev.weir.it.app.rest.Wrong$" + method) && line.contains(cause));
  }
}
