/** Internal: bans, kept as counters so that any store holds them. */
@NullMarked
package dev.weir.ban;

import org.jspecify.annotations.NullMarked;
