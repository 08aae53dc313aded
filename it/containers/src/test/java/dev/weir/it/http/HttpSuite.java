package dev.weir.it.http;

import org.junit.jupiter.api.Nested;

/** What holds for every front end and every store. No test here sets the time. */
public abstract class HttpSuite {
  @Nested
  class Settings extends SettingsSpec {}

  @Nested
  class WrongSettings extends WrongSettingsSpec {}

  @Nested
  class Addresses extends AddressesSpec {}

  @Nested
  class Sources extends SourcesSpec {}

  @Nested
  class Paths extends PathsSpec {}

  @Nested
  class Conditions extends ConditionsSpec {}

  @Nested
  class Charges extends ChargesSpec {}

  @Nested
  class Headers extends HeadersSpec {}

  @Nested
  class Refusals extends RefusalsSpec {}

  @Nested
  class Modes extends ModesSpec {}

  @Nested
  class Fallbacks extends FallbacksSpec {}

  @Nested
  class Cache extends CacheSpec {}

  @Nested
  class BodyKeys extends BodyKeysSpec {}

  @Nested
  class Policy extends PolicySpec {}

  @Nested
  class OuterFilters extends OuterFiltersSpec {}

  @Nested
  class OddRequests extends OddRequestsSpec {}

  @Nested
  class Overload extends OverloadSpec {}

  @Nested
  class Lifecycle extends LifecycleSpec {}
}
