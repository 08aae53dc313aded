/** Internal: from parameters and the rules file to settings. */
@NullMarked
package dev.weir.config;

import org.jspecify.annotations.NullMarked;
