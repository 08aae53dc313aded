package dev.weir.cache;

import org.jspecify.annotations.Nullable;

/**
 * What the cache keeps of a request that goes on to the application. It holds no object of the
 * container's, so it may outlive the request.
 *
 * @param client whose share of the cache the request uses: its address
 * @param owner the caller's fingerprint; null if the caller can have no entry of its own
 */
record RequestSnapshot(
    RuleCache rule, String url, CallerIdentity identity, String client, @Nullable String owner) {}
