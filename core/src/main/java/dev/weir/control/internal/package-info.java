/** Internal: overrides, and reloads of the rules file. */
@NullMarked
package dev.weir.control.internal;

import org.jspecify.annotations.NullMarked;
