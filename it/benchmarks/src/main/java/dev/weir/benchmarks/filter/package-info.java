/** The whole servlet filter, without a container around it. */
@NullMarked
package dev.weir.benchmarks.filter;

import org.jspecify.annotations.NullMarked;
