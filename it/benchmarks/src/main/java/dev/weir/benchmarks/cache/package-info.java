/** The steps {@code cache} and {@code shared-cache}: their cost, and their bounds. */
@NullMarked
package dev.weir.benchmarks.cache;

import org.jspecify.annotations.NullMarked;
