package dev.weir.it;

import dev.weir.it.harness.Container;
import dev.weir.it.harness.Gaps;
import dev.weir.it.harness.Platform;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("matrix")
class Jersey4GrizzlyIT extends ProviderAlone {
  @RegisterExtension static final Platform PLATFORM = Platform.provider(Container.JERSEY_4_GRIZZLY);
  @RegisterExtension static final Gaps GAPS = KnownGaps.JERSEY;
}
