/** Weir as a servlet filter. Start at {@link dev.weir.servlet.WeirFilter}. */
@NullMarked
package dev.weir.servlet;

import org.jspecify.annotations.NullMarked;
