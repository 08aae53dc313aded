package dev.weir.control.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.config.Configuration;
import dev.weir.config.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When an edit counts as complete. */
class EditDetectorTest {
  private Path file;
  private EditDetector edits;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    file = Files.writeString(folder.resolve("weir 1%.yaml"), "limit: 10/s burst 50\nby: user\n");
    var configuration =
        new Configuration(
            new Resources(path -> file.toUri().toURL()),
            List.of(),
            Map.of(),
            Map.of(),
            List.of(),
            null);
    assertThat(configuration.withFile().file().isOnDisk()).isTrue();
    edits = new EditDetector(configuration.withFile().file());
  }

  /** Writes the file, and returns the looks of so many at which it was taken. */
  private List<Integer> takenAt(String content, int looks) throws IOException {
    Files.writeString(file, content);
    return IntStream.rangeClosed(1, looks).filter(poll -> edits.poll() != null).boxed().toList();
  }

  @Test
  void aFileIsTakenOnceItStaysAsItIs() throws IOException {
    assertThat(takenAt("limit: 20/s burst 50\n", 2)).isEmpty();
    assertThat(takenAt("limit: 20/s burst 50\nby: user\n", 30)).containsExactly(3);
    assertThat(takenAt("limit: 20/s\n", 30)).containsExactly(3);
  }

  @Test
  void aFileThatBreaksOffWithinALineIsGivenLonger() throws IOException {
    assertThat(takenAt("limit: 20/s burst 5", 20)).isEmpty();
    assertThat(takenAt("limit: 20/s burst 50\nby: user\n", 30)).containsExactly(3);
    assertThat(takenAt("limit: 30/s", 30)).containsExactly(21);
    assertThat(takenAt("limit: 5/s", 30)).containsExactly(3);
  }
}
