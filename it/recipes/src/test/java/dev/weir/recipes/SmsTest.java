package dev.weir.recipes;

import static dev.weir.recipes.Site.PEER;
import static dev.weir.recipes.Visitor.after;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.servlet.WeirFilter;
import java.net.http.HttpResponse;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class SmsTest extends OnSite {
  private final AtomicInteger numbers = new AtomicInteger(1000);
  private Visitor visitor;

  @BeforeEach
  void deploy() throws Exception {
    site.weir(Section.recipe("SMS by phone number").block("yaml"));
    visitor =
        site.serve(
            (request, response) -> {
              String phone = new JsonMapper().readTree(request.getReader()).get("phone").asString();
              response.setStatus(phone.matches("\\+\\d+") ? 200 : 400);
            });
  }

  @Test
  void aPhoneGetsOneAMinuteAndFiveADayWhoeverAsks() throws Exception {
    for (int i = 1; i <= 5; i++) {
      assertThat(ask("+15550100", "192.0.2." + i).statusCode()).isEqualTo(200);
      assertWait(i < 5 ? 60 : 86_400 - 240, ask("+15550100", "198.51.100." + i));
      site.advanceSeconds(60);
    }
  }

  @Test
  void anAddressCannotWalkThroughNumbers() throws Exception {
    assertRefusedBy("sms-address", after(20, 200, () -> ask(newNumber(), "192.0.2.1")));
  }

  @Test
  void onlySentMessagesSpendTheBudget() throws Exception {
    WeirFilter.weir(site.context.getServletContext()).rule("sms-budget").tryAcquire("", 1998);
    assertThat(ask("+1 555 0100", "192.0.2.1").statusCode()).isEqualTo(400);
    assertRefusedBy("sms-budget", after(2, 200, () -> ask(newNumber(), "192.0.2.2")));
  }

  private String newNumber() {
    return "+1555" + numbers.incrementAndGet();
  }

  private HttpResponse<String> ask(String phone, String address) throws Exception {
    return visitor.post("/codes", "{\"phone\": \"" + phone + "\"}", PEER, address);
  }
}
