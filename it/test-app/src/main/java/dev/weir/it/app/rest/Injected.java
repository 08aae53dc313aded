package dev.weir.it.app.rest;

import dev.weir.it.app.BodyServlet;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import java.io.IOException;

/** Answers with what it reads of the body from the servlet request. */
@Path("injected")
public class Injected {
  @POST
  @Produces("text/plain;charset=UTF-8")
  public String read(@Context HttpServletRequest request) throws IOException, ServletException {
    return BodyServlet.read(request);
  }
}
