/**
 * What Weir's filter and JAX-RS provider share in a servlet container: starting up, reading a
 * request, giving its body back, and writing a reply. It is for front ends, not for applications.
 */
@NullMarked
package dev.weir.servlet.support;

import org.jspecify.annotations.NullMarked;
