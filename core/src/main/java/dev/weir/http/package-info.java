/** Requests and replies as Weir sees them, and the interfaces that applications implement. */
@NullMarked
package dev.weir.http;

import org.jspecify.annotations.NullMarked;
