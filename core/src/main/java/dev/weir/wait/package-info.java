/** Internal: waiting, bounded in number and in time. */
@NullMarked
package dev.weir.wait;

import org.jspecify.annotations.NullMarked;
