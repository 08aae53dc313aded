/** What an open console and a reload cost the requests beside them. */
@NullMarked
package dev.weir.benchmarks.operating;

import org.jspecify.annotations.NullMarked;
