/** What a store implements, and the arithmetic that it can reuse. */
@NullMarked
package dev.weir.store;

import org.jspecify.annotations.NullMarked;
