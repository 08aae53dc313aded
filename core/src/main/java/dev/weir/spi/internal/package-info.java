/** Internal: what many packages of core need. */
@NullMarked
package dev.weir.spi.internal;

import org.jspecify.annotations.NullMarked;
