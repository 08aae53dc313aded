/** Weir's meters for Micrometer. */
@NullMarked
package dev.weir.metrics;

import org.jspecify.annotations.NullMarked;
