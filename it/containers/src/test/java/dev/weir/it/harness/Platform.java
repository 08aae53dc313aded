package dev.weir.it.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * What a suite runs on: a container, a store and a front end. It runs the container for as long as
 * the class that registers it, and gives a {@link Deployer} to each method that asks for one. After
 * each test it checks that nothing is in flight and nobody waits.
 */
public final class Platform
    implements BeforeAllCallback, AfterEachCallback, AfterAllCallback, ParameterResolver {
  private final Container container;
  private final Supplier<War> base;
  private final UnaryOperator<War> frontEnd;
  private ExtensionContext owner;
  private Path directory;
  private Server server;

  /** The servlet filter, on the memory store. */
  public Platform(Container container) {
    this(container, War::new, war -> war.weirFilter("weir").okServlet("/*"));
  }

  /**
   * Any store and front end.
   *
   * @param base makes the start of each WAR, with the store's jars and settings
   * @param frontEnd adds Weir's front end, and a handler that answers every path with "ok"
   */
  public Platform(Container container, Supplier<War> base, UnaryOperator<War> frontEnd) {
    this.container = container;
    this.base = base;
    this.frontEnd = frontEnd;
  }

  /** The JAX-RS provider in a WAR, on the memory store. */
  public static Platform provider(Container container, Rest runtime) {
    return new Platform(container, () -> new War().runtime(runtime), Platform::withProvider);
  }

  /** The JAX-RS provider on a runtime's own server, on the memory store. */
  public static Platform provider(Container server) {
    return new Platform(server, () -> new War().provider(), Platform::withProvider);
  }

  /** The provider as a front end. */
  public static War withProvider(War war) {
    return war.application("WeirFeature", "OkResource");
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    if (owner == null) {
      owner = context;
      String name = context.getRequiredTestClass().getSimpleName();
      directory = Files.createTempDirectory(Path.of("target"), name).toAbsolutePath();
      server = new Server(container, directory, Path.of("target", name + ".log"));
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    server.awaitIdle();
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    if (context.equals(owner) && server != null) {
      owner = null;
      server.close();
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Deployer.class;
  }

  @Override
  public Deployer resolveParameter(ParameterContext parameter, ExtensionContext context) {
    var deployer = new Deployer(server, base, frontEnd);
    // JUnit closes what is stored here when the test, or the class of a @BeforeAll, ends.
    context.getStore(Namespace.create(Platform.class)).put(deployer, deployer);
    return deployer;
  }
}
