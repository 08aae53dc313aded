package dev.weir.benchmarks.harness;

import com.google.common.net.InetAddresses;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.stream.IntStream;

/** One thread's walk over the clients, and its count of what they were told. */
public class Visitor {
  private String[] clients = {};
  private int next;
  private long admitted;
  private long refused;

  /** The n-th client's key: an address in 10.0.0.0/8. */
  public static String address(int client) {
    return InetAddresses.fromInteger((10 << 24) + client).getHostAddress();
  }

  public static String[] addresses(int clients) {
    return IntStream.range(0, clients).mapToObj(Visitor::address).toArray(String[]::new);
  }

  /** The same order for everybody, and not the order in which the clients lie in memory. */
  public static String[] shuffled(String[] clients) {
    String[] order = clients.clone();
    Collections.shuffle(Arrays.asList(order), new Random(1));
    return order;
  }

  /** Threads start evenly apart, so they share clients without following each other. */
  public void start(String[] clients, int thread, int threads) {
    this.clients = clients;
    next = clients.length / threads * thread;
  }

  public String nextClient() {
    if (next == clients.length) {
      next = 0;
    }
    return clients[next++];
  }

  public void count(boolean allowed) {
    if (allowed) {
      admitted++;
    } else {
      refused++;
    }
  }

  protected void verify(boolean allAdmitted) {
    if ((allAdmitted ? refused : admitted) > 0) {
      throw new IllegalStateException(
          "Expected all calls to be %s, but %d were admitted and %d refused"
              .formatted(allAdmitted ? "admitted" : "refused", admitted, refused));
    }
  }
}
