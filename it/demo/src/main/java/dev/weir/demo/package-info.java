/** A small shop. Its limits are all in {@code WEB-INF/weir.yaml}. */
@NullMarked
package dev.weir.demo;

import org.jspecify.annotations.NullMarked;
