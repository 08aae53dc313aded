package dev.weir.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.http.Request;
import dev.weir.testing.FakeRequest;
import dev.weir.testing.Site;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is thrown while a request is decided, all that it has taken by then comes back. */
class ThrowingTest {
  private final Site site =
      new Site(
          "rules.slot.match: /*",
          "rules.slot.concurrency: 1",
          "rules.slot.concurrency-per-client: 1",
          "rules.loan.match: /*",
          "rules.loan.limit: 1/h",
          "rules.loan.count: 401",
          "rules.plain.match: /*",
          "rules.plain.limit: 1000/h",
          "rules.body.match: /*",
          "rules.body.by: json:/name",
          "rules.body.limit: 1000/h");

  @AfterEach
  void close() {
    site.weir.close();
  }

  private static FakeRequest post() {
    return new FakeRequest("POST /").body("application/json", "{\"name\":\"a\"}".getBytes(UTF_8));
  }

  private static FakeRequest unreadable(Runnable fault) {
    return post()
        .body(
            new InputStream() {
              @Override
              public int read() {
                fault.run();
                return -1;
              }

              @Override
              public int read(byte[] bytes, int offset, int length) {
                return read();
              }
            });
  }

  private static void fail() {
    throw new LinkageError("as the test asked");
  }

  private void assertAllIsBackOnce() {
    Site.Answer first = site.send(post());
    assertThat(first.status()).isEqualTo(200);
    assertThat(site.status(post().from("192.0.2.2"))).isEqualTo(503);
    first.end();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fromTheBodysStream(boolean isError) {
    Runnable fault = isError ? ThrowingTest::fail : () -> Integer.parseInt("no number");

    assertThatThrownBy(() -> site.send(unreadable(fault)))
        .isInstanceOfAny(LinkageError.class, NumberFormatException.class);

    assertAllIsBackOnce();
  }

  @Test
  void aPlainLimitStillBoundsBodiesThatThrow() {
    assertThatThrownBy(() -> site.send(unreadable(ThrowingTest::fail)))
        .isInstanceOf(LinkageError.class);

    assertThat(site.weir.rule("plain").client("192.0.2.1").usage().get(0).used()).isEqualTo(1);
  }

  @Test
  void fromAnyMethodOfTheRequest() {
    int thrown = 0;
    while (throwsAt(thrown)) {
      assertAllIsBackOnce();
      thrown++;
    }

    assertThat(thrown).isGreaterThan(5);
  }

  private boolean throwsAt(int call) {
    FakeRequest request = post();
    var calls = new AtomicInteger();
    var failing =
        (Request)
            Proxy.newProxyInstance(
                Request.class.getClassLoader(),
                new Class<?>[] {Request.class},
                (proxy, method, arguments) -> {
                  if (calls.getAndIncrement() == call) {
                    fail();
                  }
                  return method.invoke(request, arguments);
                });
    try {
      site.serve(failing, Site.Page.ok("live"));
      return false;
    } catch (LinkageError e) {
      return true;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void fromTheStore(int call) {
    var calls = new AtomicInteger();
    site.provider.opened.fault =
        () -> {
          if (calls.getAndIncrement() == call) {
            fail();
          }
        };

    assertThatThrownBy(() -> site.send(post())).isInstanceOf(LinkageError.class);

    assertAllIsBackOnce();
  }
}
