/** What an operator sees and changes while Weir runs. */
@NullMarked
package dev.weir.control;

import org.jspecify.annotations.NullMarked;
