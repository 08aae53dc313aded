package dev.weir.config;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rules file as it was at one moment, or why it could not be read then. */
public final class RulesFile {
  private final Setting config;
  private final Resources resources;
  private final byte[] content;
  private final @Nullable SettingException failure;

  /** Reads the file that the setting {@code config} names. */
  RulesFile(Setting config, Resources resources) {
    this.config = config;
    this.resources = resources;
    byte[] read = {};
    SettingException failed = null;
    try {
      read = config.read(s -> resources.read(s.text(), RulesFileParser.MAX_BYTES));
    } catch (SettingException e) {
      failed = e;
    }
    this.content = read;
    this.failure = failed;
  }

  /** The same file as it is now. */
  public RulesFile again() {
    return new RulesFile(config, resources);
  }

  /** Whether the file can be edited, as one within an archive cannot. */
  public boolean isOnDisk() {
    return resources.isOnDisk(config.text());
  }

  public boolean isSameAs(RulesFile other) {
    return (failure == null) == (other.failure == null) && Arrays.equals(content, other.content);
  }

  /** Whether this is shorter than the file was, and has lost the line break at its end. */
  public boolean looksCutOff(RulesFile earlier) {
    return content.length > 0
        && content.length < earlier.content.length
        && earlier.endsInLineBreak()
        && !endsInLineBreak();
  }

  private boolean endsInLineBreak() {
    return content[content.length - 1] == '\n';
  }

  boolean isNamedBy(Setting other) {
    return config.hasSameValue(other);
  }

  List<Setting> settings() {
    if (failure != null) {
      throw failure;
    }
    return RulesFileParser.parse(config.shown(), content);
  }

  /** Fails for a file without settings, as an editor or a full disk may leave. */
  void checkNotEmpty() {
    if (settings().isEmpty()) {
      throw new SettingException(config.shown() + ": the file is empty.");
    }
  }
}
