/** Internal: each client's share of something that all clients need. */
@NullMarked
package dev.weir.share;

import org.jspecify.annotations.NullMarked;
