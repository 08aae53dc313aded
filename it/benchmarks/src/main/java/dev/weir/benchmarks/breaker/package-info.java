/** The cost of a closed circuit breaker. */
@NullMarked
package dev.weir.benchmarks.breaker;

import org.jspecify.annotations.NullMarked;
