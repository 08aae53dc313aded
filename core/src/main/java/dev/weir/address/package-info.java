/** Internal: IP addresses, and finding the client's behind proxies. */
@NullMarked
package dev.weir.address;

import org.jspecify.annotations.NullMarked;
