/**
 * Limits for Jakarta WebSocket. Applications use {@link dev.weir.websocket.WeirConfigurator}; the
 * rest is internal.
 */
@NullMarked
package dev.weir.websocket;

import org.jspecify.annotations.NullMarked;
