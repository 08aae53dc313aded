/** Weir's meters, for Micrometer and as Prometheus text. */
@NullMarked
package dev.weir.metrics;

import org.jspecify.annotations.NullMarked;
