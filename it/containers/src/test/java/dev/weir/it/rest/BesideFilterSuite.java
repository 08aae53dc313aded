package dev.weir.it.rest;

import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.War;
import dev.weir.it.http.CacheSpec;
import dev.weir.it.http.OverloadSpec;
import org.junit.jupiter.api.Nested;

/** What holds for the JAX-RS provider behind Weir's servlet filter. */
public abstract class BesideFilterSuite {
  @Nested
  class Rules extends BesideFilterSpec {}

  @Nested
  class Overload extends OverloadSpec {
    @Override
    protected War war(Deployer deployer) {
      return super.war(deployer).weirFilter("weir");
    }
  }

  @Nested
  class Entities extends EntitiesSpec {
    @Override
    protected War war(Deployer deployer) {
      return super.war(deployer).weirFilter("weir");
    }
  }

  @Nested
  class Injected extends InjectedRequestSpec {}

  @Nested
  class Cache extends CacheSpec {
    @Override
    protected War war(Deployer deployer) {
      return super.war(deployer).weirFilter("weir");
    }
  }

  @Nested
  class Ends extends RestEndsSpec {
    @Override
    protected War war(Deployer deployer) {
      return super.war(deployer).weirFilter("weir");
    }
  }

  @Nested
  class ApplicationPath extends ApplicationPathSpec {}
}
