/**
 * Internal: turns parameters and the rules file into rules. {@code Configuration} gathers each
 * {@code Setting} as it was written, {@code SettingsTable} has an entry for each key, and {@code
 * ParsedConfiguration} is the result.
 */
@NullMarked
package dev.weir.config;

import org.jspecify.annotations.NullMarked;
