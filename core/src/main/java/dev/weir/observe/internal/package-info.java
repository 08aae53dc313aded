/** Internal: event listeners, and the most refused clients. */
@NullMarked
package dev.weir.observe.internal;

import org.jspecify.annotations.NullMarked;
