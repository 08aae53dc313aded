/** What a front end for another server or framework is written against. */
@NullMarked
package dev.weir.spi;

import org.jspecify.annotations.NullMarked;
