package dev.weir.servlet.support;

/**
 * Tells a container's copy of Weir from an application's own. This class loads without the Servlet
 * API.
 */
public final class ClassCopies {
  private ClassCopies() {}

  /** Whether this class is the container's, and the application that is starting has its own. */
  public static boolean isReplacedInApplication(Class<?> type) {
    ClassLoader seen;
    try {
      ClassLoader application = Thread.currentThread().getContextClassLoader();
      seen = Class.forName(type.getName(), false, application).getClassLoader();
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
    // A pool's thread may have a loader above this class's, whose copy replaces nothing.
    for (ClassLoader own = type.getClassLoader(); own != null; own = own.getParent()) {
      if (own.equals(seen)) {
        return false;
      }
    }
    return true;
  }
}
