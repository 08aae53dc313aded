package dev.weir.store;

import java.util.OptionalLong;

/**
 * What a store is opened with.
 *
 * @param url the {@code store} setting, which may hold a password
 * @param maxKeys the {@code max-keys} setting
 * @param time the application's clock
 */
public record StoreSettings(String url, OptionalLong maxKeys, Time time) {

  @Override
  public String toString() {
    return "StoreSettings";
  }
}
