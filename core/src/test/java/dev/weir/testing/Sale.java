package dev.weir.testing;

import static dev.weir.testing.FakeRequest.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testing.Site.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Plays visitors to a waiting room of 5 a second, on fake clocks. A visitor keeps its ticket, and
 * asks again just after each Retry-After. Requests go to the nodes in turn. Times are milliseconds.
 */
public final class Sale {
  public static final int RATE = 5;

  /** The burst, and the two seconds by which holders may differ. */
  private static final int AT_ONCE = 1 + 2 * RATE + 1;

  public final class Visitor {
    private final String address;
    private final long arrived = now;
    private String ticket;
    public boolean mayLoseTicket;
    public int asks;
    public long firstTold;
    public long cameIn = -1;

    private Visitor(String address) {
      this.address = address;
    }

    public long waited() {
      assertThat(cameIn).as("when the visitor of %d ms came in", arrived).isNotNegative();
      return cameIn - arrived;
    }

    private void ask(long lateBy) {
      Answer answer = send(address, ticket);
      String given = answer.headers().get("Weir-Ticket");
      asks++;
      if (answer.status() == 200) {
        cameIn = now;
      } else if (given != null) {
        if (!mayLoseTicket) {
          assertThat(ticket).as("the ticket that was shown").isIn(null, given);
        }
        ticket = given;
        long told = 1000 * Long.parseLong(answer.headers().get("Retry-After"));
        firstTold = asks == 1 ? told : firstTold;
        at(now + told + lateBy, () -> ask(0));
      }
    }
  }

  private record Event(long time, int order, Runnable action) {}

  private final List<Site> nodes;
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingInt(Event::order));
  private final List<Long> admissions = new ArrayList<>();
  private long now;
  private int planned;
  private int sent;
  private int addresses;

  public Sale(Site... nodes) {
    this.nodes = List.of(nodes);
  }

  public static String[] rule(String step) {
    return new String[] {"by: global", "limit: " + RATE + "/s paced", "fallback: " + step};
  }

  public Answer send(String address, String ticket) {
    FakeRequest request = get("/").from(address);
    Site node = nodes.get(sent++ % nodes.size());
    Answer answer = node.send(ticket == null ? request : request.with("Weir-Ticket", ticket));
    if (answer.status() == 200) {
      admissions.add(now);
    }
    return answer;
  }

  /** Asks so often without a ticket, and returns those that it is given. */
  public List<String> take(String address, int times) {
    return Stream.generate(() -> send(address, null).headers().get("Weir-Ticket"))
        .limit(times)
        .filter(Objects::nonNull)
        .toList();
  }

  /** A visitor who arrives now, and comes back this much too late the first time. */
  public Visitor visit(String address, long lateBy) {
    var visitor = new Visitor(address);
    visitor.ask(lateBy);
    return visitor;
  }

  /** A visitor with an address of its own. */
  public Visitor visit() {
    addresses++;
    return visit("10.1." + addresses / 256 + "." + addresses % 256, 0);
  }

  /** Visitors who arrive at random until that time. The list grows as they do. */
  public List<Visitor> crowd(long seed, double perSecond, long until) {
    var random = new Random(seed);
    List<Visitor> crowd = new ArrayList<>();
    for (double time = now; time < until; time += random.nextExponential() * 1000 / perSecond) {
      at((long) time, () -> crowd.add(visit()));
    }
    return crowd;
  }

  public void at(long time, Runnable action) {
    events.add(new Event(time, planned++, action));
  }

  public void every(long step, long from, long until, Runnable action) {
    for (long time = from; time < until; time += step) {
      at(time, action);
    }
  }

  /** Plays until nobody asks any longer, and checks that no stretch of time was over the limit. */
  public void play() {
    while (!events.isEmpty()) {
      Event next = events.remove();
      nodes.forEach(node -> node.clock.advance(Duration.ofMillis(next.time - now)));
      now = next.time;
      next.action.run();
    }
    long drainedAt = 0;
    for (long time : admissions) {
      drainedAt = Math.max(drainedAt, time) + 1000 / RATE;
      assertThat(drainedAt - time).isLessThanOrEqualTo(AT_ONCE * 1000 / RATE);
    }
  }
}
