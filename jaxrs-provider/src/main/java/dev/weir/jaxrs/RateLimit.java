package dev.weir.jaxrs;

import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.TYPE;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import java.lang.annotation.Documented;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Limits a resource method, in the words of the rules file:
 *
 * <pre>{@code @RateLimit(value = "10/min", by = "user")}</pre>
 *
 * <p>On a class, it is the default for each method, and counts each apart. Any of Weir's
 * annotations on a method replaces all of the class's.
 */
@Documented
@Retention(RUNTIME)
@Target({METHOD, TYPE})
@Repeatable(RateLimit.List.class)
public @interface RateLimit {
  /** One or more limits, as {@code 10/s burst 20, 1000/d}. */
  String value();

  /** Who is counted, as {@code user} or {@code ip + path:id}. The address, unless given. */
  String by() default "";

  /** The permits that a request takes: a number or {@code attribute:NAME}. 1 unless given. */
  String cost() default "";

  /** The steps that are tried for a refused request, as {@code proceed}. */
  String fallback() default "";

  /** What makes no difference to a cached response, as {@code utm_*, cookie:_ga*}. */
  String cacheIgnore() default "";

  /**
   * The rule's name. Methods that give one name share its count. Unless given, it is made from the
   * class and the method, as {@code com-shop-Orders-place}.
   */
  String name() default "";

  /** Holds repeated annotations. */
  @Documented
  @Retention(RUNTIME)
  @Target({METHOD, TYPE})
  @interface List {
    RateLimit[] value();
  }
}
