package dev.weir.testing;

import dev.weir.Weir;
import dev.weir.store.StoreProvider;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;

/** The features that are built from a store's counters, on a store that reads the site's clock. */
public abstract class PolicyContract {
  private final List<Site> sites = new ArrayList<>();

  protected abstract StoreProvider provider();

  /** Starts a site on a fresh store. */
  interface Sites {
    Site start(String... settings);
  }

  private Site start(String... settings) {
    sites.add(new Site(provider(), Weir.builder(), settings));
    return sites.get(sites.size() - 1);
  }

  @AfterEach
  void close() {
    sites.forEach(site -> site.weir.close());
  }

  @Nested
  class Plans extends PlansSpec {
    Plans() {
      super(PolicyContract.this::start);
    }
  }

  @Nested
  class SharedBuckets extends SharedBucketsSpec {
    SharedBuckets() {
      super(PolicyContract.this::start);
    }
  }

  @Nested
  class Loans extends LoansSpec {
    Loans() {
      super(PolicyContract.this::start);
    }
  }

  @Nested
  class Waiters extends WaitersSpec {
    Waiters() {
      super(PolicyContract.this::start);
    }
  }

  @Nested
  class Clients extends ClientsSpec {
    Clients() {
      super(PolicyContract.this::start);
    }
  }

  @Nested
  class Bans extends BansSpec {
    Bans() {
      super(PolicyContract.this::start);
    }
  }

  @Nested
  class WaitingRoom extends WaitingRoomSpec {
    WaitingRoom() {
      super(PolicyContract.this::start);
    }
  }
}
