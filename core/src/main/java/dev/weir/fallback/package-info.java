/** The built-in fallback steps, which answer a refused request. */
@NullMarked
package dev.weir.fallback;

import org.jspecify.annotations.NullMarked;
