/** One WebSocket message: its decision alone, and through a real socket. */
@NullMarked
package dev.weir.benchmarks.websocket;

import org.jspecify.annotations.NullMarked;
