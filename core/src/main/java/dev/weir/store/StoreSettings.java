package dev.weir.store;

import java.time.Duration;
import java.util.OptionalLong;

/**
 * What a store is opened with.
 *
 * @param url the {@code store} setting, which may hold a password
 * @param namespace the {@code namespace} setting, which a shared store keeps its data under
 * @param timeout the {@code store-timeout} setting; callers stop waiting after it by themselves
 * @param maxKeys the {@code max-keys} setting
 * @param time the application's clock
 */
public record StoreSettings(
    String url, String namespace, Duration timeout, OptionalLong maxKeys, Time time) {

  @Override
  public String toString() {
    return "StoreSettings";
  }
}
