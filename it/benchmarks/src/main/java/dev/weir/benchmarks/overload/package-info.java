/** A flood on a real Tomcat. */
@NullMarked
package dev.weir.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
