package dev.weir.control;

import dev.weir.rule.Limit;
import java.time.Duration;

/**
 * What one client has used of one limit.
 *
 * @param resetAfter how long until all permits are available again
 */
public record Usage(Limit limit, long used, long remaining, Duration resetAfter) {}
