/** Internal: what rules are made of, and how they read a request. */
@NullMarked
package dev.weir.rule.internal;

import org.jspecify.annotations.NullMarked;
