/** Internal: a rule's limits, the keys they count under and the headers that describe them. */
@NullMarked
package dev.weir.rate;

import org.jspecify.annotations.NullMarked;
