/** Internal: reading a request's body for the fields that rules count by, and giving it back. */
@NullMarked
package dev.weir.body;

import org.jspecify.annotations.NullMarked;
