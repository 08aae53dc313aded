/** The typed builder of a rule, and the values that it takes. */
@NullMarked
package dev.weir.rule;

import org.jspecify.annotations.NullMarked;
