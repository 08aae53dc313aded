package dev.weir.it.app.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Form;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.TreeMap;

/** Answers with what it reads of the entity. */
@Path("{rule}")
@Produces("text/plain;charset=UTF-8")
public class Entities {
  @POST
  @Path("text")
  public String text(String entity) {
    return entity;
  }

  @POST
  @Path("stream")
  public String stream(InputStream entity) throws IOException {
    return new String(entity.readAllBytes(), UTF_8);
  }

  @POST
  @Path("form")
  public String form(Form form) {
    return new TreeMap<>(form.asMap()).toString();
  }

  @POST
  @Path("params")
  public String post(@FormParam("u") List<String> users, @FormParam("p") String password) {
    return users + password;
  }

  @PUT
  @Path("params")
  public String put(@FormParam("u") List<String> users, @FormParam("p") String password) {
    return post(users, password);
  }
}
