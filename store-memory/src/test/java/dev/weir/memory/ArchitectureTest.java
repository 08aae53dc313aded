package dev.weir.memory;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String OWN = "dev.weir.memory";

  @Test
  void usesOnlyWhatCoreExportsToIt() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.weir..")
                .and(
                    resideOutsideOfPackages(
                        OWN, "dev.weir.store", "dev.weir.spi", "dev.weir.rule", "dev.weir.share")))
        .check(
            new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages(OWN));
  }
}
