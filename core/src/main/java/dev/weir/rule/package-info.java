/** Immutable rules, and the typed builder that makes them. */
@NullMarked
package dev.weir.rule;

import org.jspecify.annotations.NullMarked;
