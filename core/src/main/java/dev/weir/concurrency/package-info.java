/** Internal: requests in flight, for a rule and for each client. */
@NullMarked
package dev.weir.concurrency;

import org.jspecify.annotations.NullMarked;
