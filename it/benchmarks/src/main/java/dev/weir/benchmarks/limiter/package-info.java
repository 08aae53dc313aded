/** The suites that call a limiter directly: speed, memory and exactness. */
@NullMarked
package dev.weir.benchmarks.limiter;

import org.jspecify.annotations.NullMarked;
