package dev.weir.it.servlet;

import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import dev.weir.it.http.EndsSpec;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** With two filters on every dispatch, of which only the outer one reports. */
abstract class ServletEndsSpec extends EndsSpec {
  @Override
  protected War war(Deployer deployer) {
    return deployer
        .bareWar()
        .weirFilter("outer")
        .filter("JournalFilter")
        .everyDispatcher()
        .weirFilter("inner")
        .servlet("EndingServlet", "/ends/*");
  }

  @Test
  void aSecondStartOfAsyncKeepsTheRequestOpen() throws IOException {
    assertEnds("async-twice", "202");
  }
}
