package dev.weir.console;

import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import java.util.List;

/** The paths of the console's servlets, which rules are kept off. */
final class ConsoleMappings {
  /** No exact path: to a rule, /metrics is also /metrics/, which would reach the application. */
  private static final String ALL_BELOW_A_PATH = "(/[\\w.~-]+)+/\\*";

  private ConsoleMappings() {}

  static List<? extends ServletRegistration> servlets(ServletContext context) {
    return context.getServletRegistrations().values().stream()
        .filter(ConsoleMappings::isOurs)
        .toList();
  }

  private static boolean isOurs(ServletRegistration servlet) {
    return isConsole(servlet) || MetricsServlet.class.getName().equals(servlet.getClassName());
  }

  private static boolean isConsole(ServletRegistration servlet) {
    return ConsoleServlet.class.getName().equals(servlet.getClassName());
  }

  /**
   * A servlet's paths.
   *
   * @throws IllegalArgumentException if exempting them would exempt more than the servlet
   */
  static String[] of(ServletRegistration servlet, ServletContext context) {
    for (String mapping : servlet.getMappings()) {
      if (!mapping.matches(ALL_BELOW_A_PATH)) {
        throw new IllegalArgumentException(
            "It is mapped to \"%s\", and no rule applies to its paths. Give it a path of its own and all below, as %s."
                .formatted(mapping, isConsole(servlet) ? "/weir/*" : "/metrics/*"));
      }
      checkNothingBelow(mapping.substring(0, mapping.length() - 1), context);
    }
    return servlet.getMappings().toArray(String[]::new);
  }

  private static void checkNothingBelow(String prefix, ServletContext context) {
    for (ServletRegistration other : context.getServletRegistrations().values()) {
      if (!isOurs(other)
          && other.getMappings().stream().anyMatch(path -> (path + "/").startsWith(prefix))) {
        throw new IllegalArgumentException(
            "No rule applies below %s, where the servlet \"%s\" is mapped too. Give it a path of its own."
                .formatted(prefix, other.getName()));
      }
    }
  }
}
