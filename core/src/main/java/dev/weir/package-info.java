/** Weir's Java API. Start at {@link dev.weir.Weir}. */
@NullMarked
package dev.weir;

import org.jspecify.annotations.NullMarked;
