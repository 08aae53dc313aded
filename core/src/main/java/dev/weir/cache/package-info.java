/** Internal: the last good responses, which are replayed to a request that is refused or fails. */
@NullMarked
package dev.weir.cache;

import org.jspecify.annotations.NullMarked;
