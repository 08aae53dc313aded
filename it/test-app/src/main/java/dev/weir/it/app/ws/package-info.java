/** WebSocket endpoints. */
@NullMarked
package dev.weir.it.app.ws;

import org.jspecify.annotations.NullMarked;
