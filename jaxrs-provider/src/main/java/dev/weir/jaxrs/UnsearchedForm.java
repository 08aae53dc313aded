package dev.weir.jaxrs;

import dev.weir.spi.RequestWithBody;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.core.Form;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.Response.Status;
import jakarta.ws.rs.ext.ReaderInterceptorContext;

/**
 * Jersey reads a {@link Form} from a body of any type. One that was too large to search, and went
 * on because its type is not a form's, would bring fields that no rule has counted.
 */
final class UnsearchedForm {
  private UnsearchedForm() {}

  static void refuse(ReaderInterceptorContext context) {
    Class<?> type = context.getType();
    if ((type == Form.class || type == MultivaluedMap.class)
        && Boolean.TRUE.equals(context.getProperty(RequestWithBody.UNSEARCHED_FORM))) {
      throw new ClientErrorException(Status.REQUEST_ENTITY_TOO_LARGE);
    }
  }
}
