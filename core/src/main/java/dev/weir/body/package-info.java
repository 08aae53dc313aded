/** Internal: reads a request's body, and finds in it the fields that rules count by. */
@NullMarked
package dev.weir.body;

import org.jspecify.annotations.NullMarked;
