/** Internal: the circuit breaker. */
@NullMarked
package dev.weir.breaker;

import org.jspecify.annotations.NullMarked;
