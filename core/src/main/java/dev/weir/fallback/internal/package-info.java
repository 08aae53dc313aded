/** Internal: the fallback steps, the plain refusal and the waiting room. */
@NullMarked
package dev.weir.fallback.internal;

import org.jspecify.annotations.NullMarked;
