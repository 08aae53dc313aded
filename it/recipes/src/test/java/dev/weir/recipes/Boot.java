package dev.weir.recipes;

import dev.weir.FakeClock;
import dev.weir.servlet.WeirFilter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** A Spring Boot application with Spring Security's defaults, and the recipe's two filters. */
final class Boot implements AutoCloseable {
  @EnableAutoConfiguration
  @Import(Users.class)
  static class Application {
    @Bean
    ServletContextInitializer clock() {
      return context -> context.setAttribute(WeirFilter.CLOCK, new FakeClock(Instant.EPOCH));
    }
  }

  private final ConfigurableApplicationContext context;

  Boot(Path classes, String rules, String controller) throws Exception {
    var code = new Code(classes);
    String filters = code.type(Section.recipe("Spring Boot").block("java"));
    Files.writeString(classes.resolve("weir.yaml"), rules);
    ClassLoader loader = code.loader();
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(loader);
    try {
      context =
          new SpringApplication(
                  Application.class, loader.loadClass(controller), loader.loadClass(filters))
              .run(
                  "--server.address=127.0.0.1", "--server.port=0", "--spring.main.banner-mode=off");
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  Visitor visitor() {
    return new Visitor(
        context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
  }

  @Override
  public void close() {
    context.close();
  }
}
