/** Weir as a Jakarta REST feature. Start at {@link dev.weir.jaxrs.WeirFeature}. */
@NullMarked
package dev.weir.jaxrs;

import org.jspecify.annotations.NullMarked;
