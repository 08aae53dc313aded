package dev.weir.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaStaticInitializer;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.weir.spi.ThrottledLog;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/**
 * No request can make Weir write a line for each call. Before you add a class to a list here, see
 * that the reason above that list holds for it.
 */
class LoggingArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(
              place -> !place.contains("test-classes") && !place.contains("-tests.jar"))
          .importPackages("dev.weir");

  private static final String WRITES_A_LINE =
      "java\\.lang\\.System(\\$Logger\\.log|\\.out|\\.err)\\b.*|.*\\.printStackTrace\\(\\)"
          + "|jakarta\\.servlet\\..*\\.log\\(.*|(java\\.util\\.logging|org\\.slf4j)\\..*";

  private static List<String> classesWith(Predicate<JavaAccess<?>> access) {
    return MAIN.stream()
        .filter(type -> type.getAccessesFromSelf().stream().anyMatch(access))
        .map(JavaClass::getName)
        .map(name -> name.replaceAll(".*\\.|\\$.*", ""))
        .distinct()
        .toList();
  }

  @Test
  void onlyTheseLogWithoutAThrottle() {
    assertThat(classesWith(access -> access.getTarget().getFullName().matches(WRITES_A_LINE)))
        .containsExactlyInAnyOrder(
            // At the start, or when the rules change.
            "RulesFileWatcher",
            "SecondCopy",
            "Setup",
            "UnnamedRule",
            // For what an operator does.
            "ConsoleApi",
            "OverriddenRules",
            "Overrides",
            // These count their own lines.
            "OutageMonitor",
            "ProxyWarnings",
            "ThrottledLog");
  }

  @Test
  void aThrottleIsStaticOrLivesAsLongAsItsRule() {
    assertThat(classesWith(LoggingArchitectureTest::makesAThrottle))
        .isNotEmpty()
        .isSubsetOf(
            // One for each application, store or front end.
            "AccessControl",
            "Control",
            "Events",
            "Handshakes",
            "OutageMonitor",
            "Poller",
            "RemoteRoom",
            "RemoteWriteQueue",
            "RuleMatcher",
            "Services",
            "TimeLimitedShelves",
            "UnusedSettingsCheck",
            "WeirFilter",
            // One for each rule or limit, and none for a request or a client.
            "Breaker",
            "ChangeReports",
            "CompiledPlans",
            "CompiledSource",
            "FallbackChain",
            "KeyResolver",
            "KeyShares",
            "NothingCachedWarning",
            "RuleStats",
            "TableRoom",
            // One for each of a bounded number of kinds.
            "ThrottledLog");
  }

  private static boolean makesAThrottle(JavaAccess<?> access) {
    return access.getTargetOwner().isEquivalentTo(ThrottledLog.class)
        && access.getName().equals("<init>")
        && !(access.getOrigin() instanceof JavaStaticInitializer);
  }
}
