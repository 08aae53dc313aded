package dev.weir.it.servlet;

import org.junit.jupiter.api.Nested;

/** What holds for the servlet filter, on every store. */
public abstract class ServletSuite {
  @Nested
  class InitParams extends InitParamsSpec {}

  @Nested
  class Mappings extends MappingsSpec {}

  @Nested
  class Dispatch extends DispatchSpec {}

  @Nested
  class TwoFilters extends TwoFiltersSpec {}

  @Nested
  class Identity extends IdentitySpec {}

  @Nested
  class LaterPlace extends LaterPlaceSpec {}

  @Nested
  class Replay extends ReplaySpec {}

  @Nested
  class Wrappers extends WrappersSpec {}

  @Nested
  class Ends extends ServletEndsSpec {}

  @Nested
  class AsyncFailures extends AsyncFailuresSpec {}

  @Nested
  class CachedOutput extends CachedOutputSpec {}

  @Nested
  class Console extends ConsoleSpec {}

  @Nested
  class ConsoleStart extends ConsoleStartSpec {}

  @Nested
  class Scrape extends ScrapeSpec {}

  @Nested
  class JavaApi extends JavaApiSpec {}

  @Nested
  class WebSockets extends WebSocketSpec {}
}
