package dev.weir.config;

import java.util.Map;
import java.util.Optional;

/** The settings that are in force, by key. A value is parsed when it is asked for. */
record ApplicationValues(Map<String, Setting> all, Resources resources) {

  Optional<Setting> find(SettingKey<?> key) {
    return Optional.ofNullable(all.get(key.name()));
  }

  <T> Optional<T> get(SettingKey<T> key) {
    return find(key).map(setting -> key.parse(key.name(), setting, resources));
  }
}
