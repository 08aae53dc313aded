/** What all suites share: options, alternating rounds, JMH forks and tables. */
@NullMarked
package dev.weir.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
