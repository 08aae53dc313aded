package dev.weir.recipes;

import static dev.weir.recipes.Site.PEER;
import static dev.weir.recipes.Site.USER;
import static dev.weir.recipes.Visitor.header;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitingRoomTest extends OnSite {
  private Visitor first;

  @BeforeEach
  void deployAndLetOneIn() throws Exception {
    Section section = Section.of("degradation.md", "The waiting room");
    Code.Call sale = site.code.method(section.block("java"));
    site.weir(section.block("yaml")).file("full.html", "Full");
    first = site.serve((request, response) -> sale.with(request, response));
    assertThat(header(first.get("/sale"), "Location")).endsWith("/sale/seats");
  }

  @Test
  void onlyTheEntryQueuesAndNobodyGetsAroundIt() throws Exception {
    assertThat(first.get("/sale/seats").body()).isEqualTo("Pick a seat");

    Visitor second = site.visitor();
    assertThat(header(second.get("/sale/seats"), "Location")).endsWith("/sale");
    HttpResponse<String> waiting = second.get("/sale", "Accept", "text/html");
    assertWait(1, waiting);
    assertThat(header(waiting, "Set-Cookie"))
        .matches("weir-ticket-.{8}=\\w+; Path=/; Max-Age=121; Expires=.*; HttpOnly; SameSite=Lax");
    takeTheNextSecondsTurns();
    site.advanceSeconds(1);
    assertThat(second.get("/sale").statusCode()).isEqualTo(302);
    assertThat(second.get("/sale/seats").body()).isEqualTo("Pick a seat");
  }

  @Test
  void aTicketIsForOneCallerAndOneRequest() throws Exception {
    String ticket = header(site.visitor().get("/sale"), "Weir-Ticket");
    takeTheNextSecondsTurns();
    site.advanceSeconds(1);
    assertWait(2, first.get("/sale", "Weir-Ticket", ticket, PEER, "192.0.2.1"));
    assertWait(2, first.get("/sale", "Weir-Ticket", ticket, USER, "ann"));
    assertThat(first.get("/sale", "Weir-Ticket", ticket).statusCode()).isEqualTo(302);
    assertWait(2, first.get("/sale", "Weir-Ticket", ticket));
  }

  @ParameterizedTest
  @CsvSource({"120, 302", "121, 429"})
  void aTicketIsGoodForTwoMinutesAfterItsTurn(int seconds, int status) throws Exception {
    String ticket = header(site.visitor().get("/sale"), "Weir-Ticket");
    site.advanceSeconds(seconds);
    takeTheNextSecondsTurns();
    assertThat(first.get("/sale", "Weir-Ticket", ticket).statusCode()).isEqualTo(status);
  }

  @Test
  void anAddressHoldsTwoHundredTurnsWhichHoldUpNobodyUntilTheyAreClaimed() throws Exception {
    int places = 0;
    while (places < 400 && !newcomer("192.0.2.1").body().equals("Full")) {
      places++;
    }
    assertThat(places).isEqualTo(200);
    assertThat(newcomer("192.0.2.2").body()).contains("\"position\":22,");
  }

  /** So that only a ticket lets anyone in. */
  private void takeTheNextSecondsTurns() throws Exception {
    for (int i = 0; i < 9; i++) {
      newcomer("198.51.100.1");
    }
  }

  private HttpResponse<String> newcomer(String address) throws Exception {
    return first.get("/sale", PEER, address, "Weir-Ticket", "none");
  }
}
