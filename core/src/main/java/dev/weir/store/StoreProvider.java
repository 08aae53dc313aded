package dev.weir.store;

/**
 * Opens the store that the {@code store} setting names. Providers are found through {@link
 * java.util.ServiceLoader}.
 */
public interface StoreProvider {

  /**
   * Whether the provider serves this scheme: the setting's text before any colon, in lower case.
   */
  boolean serves(String scheme);

  /** Whether usage leaves this process. If so, the store sees clients only as hashes. */
  default boolean isShared() {
    return true;
  }

  /**
   * Opens the store.
   *
   * @throws IllegalArgumentException if the URL is wrong, with a reason that does not quote it
   */
  Store open(StoreSettings settings);
}
