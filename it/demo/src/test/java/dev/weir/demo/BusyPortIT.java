package dev.weir.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class BusyPortIT {
  @Test
  void itGetsOneLineThatSaysWhatToType() throws Exception {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Process demo =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-cp",
                  System.getProperty("java.class.path"),
                  ShopServer.class.getName(),
                  System.getProperty("demo.war"),
                  String.valueOf(taken.getLocalPort()))
              .redirectErrorStream(true)
              .start();
      try {
        // The JVM announces options from the environment.
        assertThat(demo.inputReader(UTF_8).lines().filter(line -> !line.contains("Picked up")))
            .singleElement()
            .asString()
            .contains("port " + taken.getLocalPort(), "mvn -Pdemo -Ddemo.port=");
        assertThat(demo.waitFor()).isEqualTo(1);
      } finally {
        demo.destroyForcibly();
      }
    }
  }
}
