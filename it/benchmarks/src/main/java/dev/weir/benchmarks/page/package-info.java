/** Writes the tables and the chart into docs/performance.md. */
@NullMarked
package dev.weir.benchmarks.page;

import org.jspecify.annotations.NullMarked;
