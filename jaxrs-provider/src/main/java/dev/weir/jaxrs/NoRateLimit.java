package dev.weir.jaxrs;

import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.TYPE;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Lifts the class's annotations and every rule that the provider would apply. A servlet filter in
 * front cannot see it: use the setting {@code exempt} for that.
 */
@Documented
@Retention(RUNTIME)
@Target({METHOD, TYPE})
public @interface NoRateLimit {}
