/** What a refused request is answered with. */
@NullMarked
package dev.weir.fallback;

import org.jspecify.annotations.NullMarked;
