package dev.weir.it.rest;

import org.junit.jupiter.api.Nested;

/** What holds for the JAX-RS provider, with or without a servlet container, on every store. */
public abstract class ProviderSuite {
  static final String YAML = "/WEB-INF/classes/weir.yaml";

  @Nested
  class Annotations extends AnnotationsSpec {}

  @Nested
  class WrongAnnotations extends WrongAnnotationsSpec {}

  @Nested
  class Stages extends StagesSpec {}

  @Nested
  class Registration extends RegistrationSpec {}

  @Nested
  class Entities extends EntitiesSpec {}

  @Nested
  class Ends extends RestEndsSpec {}
}
