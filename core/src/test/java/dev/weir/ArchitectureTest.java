package dev.weir;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.weir");

  /** From the ground up. Packages of one layer do not know each other. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("dev.weir.http", "dev.weir.share"),
          List.of("dev.weir.spi"),
          List.of("dev.weir.address", "dev.weir.body", "dev.weir.observe"),
          List.of("dev.weir.rule"),
          List.of("dev.weir.store"),
          List.of("dev.weir.wait"),
          List.of(
              "dev.weir.rate",
              "dev.weir.ban",
              "dev.weir.shared",
              "dev.weir.concurrency",
              "dev.weir.breaker",
              "dev.weir.load"),
          List.of("dev.weir.cache"),
          List.of("dev.weir.fallback"),
          List.of("dev.weir.config", "dev.weir.engine"),
          List.of("dev.weir.control"),
          List.of("dev.weir"),
          List.of("dev.weir.metrics"));

  @Test
  void importsOnlyPointDown() {
    List<String> below =
        new ArrayList<>(
            List.of(
                "java..",
                "javax.crypto..",
                "com.google.gson.stream",
                "com.sun.management",
                "io.micrometer..",
                "org.jspecify..",
                "org.snakeyaml.."));
    for (List<String> layer : LAYERS) {
      for (String name : layer) {
        List<String> allowed = new ArrayList<>(below);
        allowed.addAll(withInternals(List.of(name)));
        classes()
            .that()
            .resideInAnyPackage(name, name + ".internal")
            .should()
            .onlyDependOnClassesThat()
            .resideInAnyPackage(allowed.toArray(String[]::new))
            .allowEmptyShould(true)
            .check(CORE);
      }
      below.addAll(withInternals(layer));
    }
  }

  /** An exported package keeps what is not API in a package of its own, in the same layer. */
  private static List<String> withInternals(List<String> packages) {
    return packages.stream().flatMap(name -> Stream.of(name, name + ".internal")).toList();
  }

  @Test
  void everyPackageHasALayer() {
    classes()
        .should()
        .resideInAnyPackage(
            withInternals(LAYERS.stream().flatMap(List::stream).toList()).toArray(String[]::new))
        .check(CORE);
  }

  /** On Java 17 the JDK's cache of that method keeps an undeployed application's class loader. */
  @Test
  void nothingCallsARecordsOwnEquals() {
    noClasses()
        .should()
        .callMethodWhere(
            describe(
                "a record's equals",
                call -> call.getTargetOwner().isRecord() && call.getName().equals("equals")))
        .check(CORE);
  }

  /** Most applications do not have it. */
  @Test
  void onlyTheBinderKnowsMicrometer() {
    noClasses()
        .that()
        .haveNameNotMatching("dev\\.weir\\.metrics\\.WeirMetrics.*")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("io\\.micrometer\\..*|dev\\.weir\\.metrics\\.WeirMetrics")
        .check(CORE);
  }

  @Test
  void onlyConfigKnowsYaml() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.weir.config")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.snakeyaml..")
        .check(CORE);
  }
}
