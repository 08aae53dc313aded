/** Adaptive concurrency limits in virtual time. */
@NullMarked
package dev.weir.benchmarks.simulation;

import org.jspecify.annotations.NullMarked;
