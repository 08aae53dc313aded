package dev.weir.control;

import dev.weir.rule.Limit;
import java.time.Duration;

/**
 * What one client has used of one limit.
 *
 * @param resetAfter how long until the allowance is whole again
 */
public record Usage(Limit limit, long used, long remaining, Duration resetAfter) {}
