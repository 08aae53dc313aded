/** Internal: shedding by the load of the process. */
@NullMarked
package dev.weir.load;

import org.jspecify.annotations.NullMarked;
