package dev.weir.it.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Deployer;
import dev.weir.it.harness.Response;
import java.util.List;

/** Uses the console at /weir/* with its token. In a body, ' stands for a double quote. */
record Operator(App app) {
  static final String TOKEN = "token=${TEST_SECRET}";

  static Call withToken(Call call) {
    return call.header("Authorization", "Bearer " + Deployer.SECRET);
  }

  Call get(String path) {
    return withToken(app.get("/weir" + path));
  }

  Call post(String name, String body) {
    return withToken(app.post("/weir/api/" + name))
        .body("application/json", body.replace('\'', '"'));
  }

  /** The answer to a call that must succeed. */
  JsonObject does(String name, String body) {
    return json(post(name, body));
  }

  /** The items of a list in the answer to a GET. */
  List<JsonObject> sees(String name, String list) {
    return json(get("/api/" + name)).getAsJsonArray(list).asList().stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  static JsonObject json(Call call) {
    Response response = call.send();
    assertThat(response.status()).as("%s", response).isEqualTo(200);
    return JsonParser.parseString(response.body()).getAsJsonObject();
  }
}
