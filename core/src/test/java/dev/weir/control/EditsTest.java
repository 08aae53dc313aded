package dev.weir.control;

import static dev.weir.testing.Eventually.until;
import static dev.weir.testing.FakeRequest.get;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.Weir;
import dev.weir.spi.MessageLimiter;
import dev.weir.testing.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an edit of the rules file must leave as it is. */
class EditsTest {
  @TempDir Path folder;
  private Site site;

  private Path write(String yaml) throws IOException {
    Path next = Files.writeString(folder.resolve("next"), yaml);
    return Files.move(next, folder.resolve("weir.yaml"), ATOMIC_MOVE);
  }

  private void start(String yaml) throws IOException {
    site = new Site(Weir.builder().config(write(yaml).toString()));
  }

  private void edit(String yaml) throws IOException {
    var isRead = new AtomicBoolean();
    site.weir.control().addListener(event -> isRead.set(event.kind().name().startsWith("RELOAD")));
    write(yaml);
    until("the edit has been read", isRead::get);
  }

  @AfterEach
  void close() {
    site.weir.close();
  }

  @Test
  void aWrongStoreSettingKeepsTheWholeEditOut() throws IOException {
    start("limit: 1/h");

    edit("limit: 9/h\nstore-timeout: soon");

    assertThat(site.weir.control().reloadProblem()).get().asString().contains("store-timeout");
    assertThat(site.send(get("/")).headers()).containsEntry("X-RateLimit-Limit", "1");
  }

  @Test
  void aChangedCountOfMessagesKeepsAnOpenSocketsUsage() throws IOException {
    start("messages: 1/h");
    MessageLimiter socket = site.send(get("/")).exchange().upgrade();
    assertThat(socket.message()).isNull();

    edit("messages: 2/h");

    assertThat(socket.message()).isNull();
    assertThat(socket.message()).isNotNull();
  }
}
