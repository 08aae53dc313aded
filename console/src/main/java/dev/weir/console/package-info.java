/** An operator's page, its JSON API and a Prometheus endpoint, as servlets. */
@NullMarked
package dev.weir.console;

import org.jspecify.annotations.NullMarked;
