/** The parts of a JAX-RS application. The tests add the provider and a runtime to the WAR. */
@NullMarked
package dev.weir.it.app.rest;

import org.jspecify.annotations.NullMarked;
