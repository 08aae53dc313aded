/** Internal: what stands between requests and any store outside this process. */
@NullMarked
package dev.weir.shared;

import org.jspecify.annotations.NullMarked;
