/** Internal: the table of meters, and its Prometheus text. */
@NullMarked
package dev.weir.metrics.internal;

import org.jspecify.annotations.NullMarked;
