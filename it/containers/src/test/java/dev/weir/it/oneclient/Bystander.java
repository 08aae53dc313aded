package dev.weir.it.oneclient;

import static dev.weir.it.harness.Bodies.FORM;
import static dev.weir.it.harness.Bodies.JSON;

import dev.weir.it.harness.App;
import dev.weir.it.harness.Call;
import dev.weir.it.harness.Response;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** One of the 20 clients that do nothing wrong. Each has an address of its own. */
record Bystander(App app, int number) {
  /** Less than a container waits for a stalled upload, so its timeout cannot come to the rescue. */
  static final Duration PATIENCE = Duration.ofSeconds(20);

  static List<Bystander> all(App app) {
    return IntStream.range(0, 20).mapToObj(number -> new Bystander(app, number)).toList();
  }

  String name() {
    return "user" + number;
  }

  Call get(String path) {
    return fromHome(app.get(path));
  }

  Call post(String path) {
    return fromHome(app.post(path));
  }

  Call logIn() {
    return post("/login").body(FORM, "password=right&username=" + name());
  }

  Call upload(String path) {
    return post(path)
        .body(JSON, "{\"to\": \"%s\", \"text\": \"%s\"}".formatted(name(), "x".repeat(50_000)));
  }

  Call write(String path, String to) {
    return post(path).body(JSON, "{\"to\": \"" + to + "\"}");
  }

  private Call fromHome(Call call) {
    return call.header("X-Forwarded-For", "192.0.2." + (number + 1));
  }

  /** The call, while the application's backend is down. */
  static Call failing(Call call) {
    return call.header("Pragma", "fail");
  }

  /** Whether the application itself answers with a 200. */
  static boolean isServed(Call call) {
    Response response = call.sendWithin(PATIENCE);
    return response.status() == 200 && response.header("Weir-Fallback") == null;
  }

  /** Whether a cache has the page when the backend is down. */
  static boolean isKept(Call page) {
    return failing(page).sendWithin(PATIENCE).status() == 200;
  }
}
