/** Internal: the last good responses, for a request that is refused or fails. */
@NullMarked
package dev.weir.cache;

import org.jspecify.annotations.NullMarked;
