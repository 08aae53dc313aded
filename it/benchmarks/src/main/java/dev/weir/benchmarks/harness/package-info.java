/** What all suites share: options, alternating rounds, JVMs and tables. */
@NullMarked
package dev.weir.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
