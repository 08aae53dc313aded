/** Internal: what Weir builds on the calls of any store. */
@NullMarked
package dev.weir.store.internal;

import org.jspecify.annotations.NullMarked;
