/** The parts of an application. Each test's web.xml names those that it needs. */
@NullMarked
package dev.weir.it.app;

import org.jspecify.annotations.NullMarked;
