package dev.weir.config;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The settings that are in force, by key. */
record Values(Map<String, Setting> all) {

  Optional<Setting> find(String key) {
    return Optional.ofNullable(all.get(key));
  }

  <T> T get(String key, T unlessGiven, Function<Setting, T> reader) {
    Setting setting = all.get(key);
    return setting == null ? unlessGiven : setting.read(reader);
  }
}
