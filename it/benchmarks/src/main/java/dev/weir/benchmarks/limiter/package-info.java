/** The suites that call a limiter directly: speed, heap and exactness. */
@NullMarked
package dev.weir.benchmarks.limiter;

import org.jspecify.annotations.NullMarked;
