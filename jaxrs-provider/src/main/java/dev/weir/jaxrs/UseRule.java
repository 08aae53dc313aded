package dev.weir.jaxrs;

import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.TYPE;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Applies rules of the rules file to a resource method, or to each method of a class, whatever
 * their {@code match} says. Methods that name one rule share its count.
 */
@Documented
@Retention(RUNTIME)
@Target({METHOD, TYPE})
public @interface UseRule {
  /** The names of the rules. */
  String[] value();
}
