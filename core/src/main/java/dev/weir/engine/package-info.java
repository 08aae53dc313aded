/** Internal: one request through the rules. */
@NullMarked
package dev.weir.engine;

import org.jspecify.annotations.NullMarked;
