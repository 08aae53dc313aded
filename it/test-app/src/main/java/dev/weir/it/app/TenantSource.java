package dev.weir.it.app;

import dev.weir.http.Request;
import dev.weir.http.RequestSource;
import org.jspecify.annotations.Nullable;

/** The domain of the X-Account header. It throws where the header has no {@code @}. */
public final class TenantSource implements RequestSource {
  @Override
  public @Nullable String read(Request request) {
    String account = request.header("X-Account");
    return account == null ? null : account.substring(account.indexOf('@'));
  }
}
