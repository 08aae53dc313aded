/** The main classes of the containers' JVMs. They know nothing of Weir. */
@NullMarked
package dev.weir.it.launcher;

import org.jspecify.annotations.NullMarked;
