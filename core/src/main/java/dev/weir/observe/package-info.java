/** What Weir tells an operator. */
@NullMarked
package dev.weir.observe;

import org.jspecify.annotations.NullMarked;
