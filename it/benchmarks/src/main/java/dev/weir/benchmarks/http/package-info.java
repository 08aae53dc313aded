/** Whole requests, from wrk through Tomcat and Jetty. */
@NullMarked
package dev.weir.benchmarks.http;

import org.jspecify.annotations.NullMarked;
