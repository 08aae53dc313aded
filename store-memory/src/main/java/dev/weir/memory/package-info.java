/** The store that counts in this process. */
@NullMarked
package dev.weir.memory;

import org.jspecify.annotations.NullMarked;
