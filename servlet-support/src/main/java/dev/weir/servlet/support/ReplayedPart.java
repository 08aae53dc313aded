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
record ReplayedPart(FormPart part, UploadSettings settings) implements Part {

  @Override
  public InputStream getInputStream() {
    return part.open();
  }

  @Override
  public @Nullable String getContentType() {
    return getHeader("Content-Type");
  }

  @Override
  public String getName() {
    return part.name();
  }

  @Override
  public @Nullable String getSubmittedFileName() {
    return part.fileName();
  }

  @Override
  public long getSize() {
    return part.size();
  }

  @Override
  public void write(String fileName) throws IOException {
    Files.copy(part.open(), settings.file(fileName), REPLACE_EXISTING);
  }

  @Override
  public void delete() {}

  @Override
  public @Nullable String getHeader(String name) {
    return part.headers(name).stream().findFirst().orElse(null);
  }

  @Override
  public Collection<String> getHeaders(String name) {
    return part.headers(name);
  }

  @Override
  public Collection<String> getHeaderNames() {
    return part.headerNames();
  }
}
