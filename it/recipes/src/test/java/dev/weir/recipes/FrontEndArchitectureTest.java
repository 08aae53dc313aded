package dev.weir.recipes;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Weir's own front ends have no way in that another one would lack. */
class FrontEndArchitectureTest {
  private static final JavaClasses FRONT_ENDS =
      new ClassFileImporter()
          .importPackages(
              "dev.weir.servlet", "dev.weir.websocket", "dev.weir.jaxrs", "com.example.httpserver");

  @ParameterizedTest
  @CsvSource({
    "dev.weir.servlet,         dev.weir.servlet.support dev.weir.websocket",
    "dev.weir.websocket,       dev.weir.servlet.support dev.weir.servlet",
    "dev.weir.jaxrs,           dev.weir.servlet.support",
    "dev.weir.servlet.support, dev.weir.body",
    "com.example.httpserver,   ''"
  })
  void usesOnlyWhatCoreExports(String frontEnd, String others) throws IOException {
    var allowed =
        new ArrayList<>(Section.page("core/src/main/java/module-info.java").all("exports (\\S+);"));
    allowed.add(frontEnd);
    allowed.addAll(others.isEmpty() ? List.of() : List.of(others.split(" ")));

    noClasses()
        .that()
        .resideInAPackage(frontEnd)
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.weir..")
                .and(resideOutsideOfPackages(allowed.toArray(String[]::new))))
        .check(FRONT_ENDS);
  }

  @Test
  void theExampleIsAsShortAsTheManualSays() throws IOException {
    String file = "it/recipes/src/test/java/com/example/httpserver/HttpServerFilter.java";

    assertThat(Files.readAllLines(Section.ROOT.resolve(file)).size()).isLessThan(150);
  }
}
