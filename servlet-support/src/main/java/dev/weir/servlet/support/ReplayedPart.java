package dev.weir.servlet.support;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.weir.body.FormPart;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A part of a form that Weir holds in memory. */
final class ReplayedPart implements Part {
  private final FormPart section;
  private final UploadSettings uploads;

  ReplayedPart(FormPart section, UploadSettings uploads) {
    this.section = section;
    this.uploads = uploads;
  }

  @Override
  public InputStream getInputStream() {
    return section.open();
  }

  @Override
  public @Nullable String getContentType() {
    return getHeader("Content-Type");
  }

  @Override
  public String getName() {
    return section.name();
  }

  @Override
  public @Nullable String getSubmittedFileName() {
    return section.fileName();
  }

  @Override
  public long getSize() {
    return section.size();
  }

  @Override
  public void write(String fileName) throws IOException {
    Files.copy(section.open(), uploads.file(fileName), REPLACE_EXISTING);
  }

  @Override
  public void delete() {}

  @Override
  public @Nullable String getHeader(String name) {
    return section.headers(name).stream().findFirst().orElse(null);
  }

  @Override
  public Collection<String> getHeaders(String name) {
    return section.headers(name);
  }

  @Override
  public Collection<String> getHeaderNames() {
    return section.headerNames();
  }
}
