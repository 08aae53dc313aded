package dev.weir.servlet.support;

import jakarta.servlet.ServletRequest;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Has Jetty's own parsers read a form from Weir's copy. They leave the result, or the failure, in
 * an attribute of the request, where Jetty looks before it parses.
 */
final class JettyForms {
  /** The class that parses a URL-encoded form, and the attribute with its result. */
  static final String FIELDS = "org.eclipse.jetty.server.FormFields";

  private static final Set<String> READS = Set.of("read", "demand", "fail");

  private final Object request;
  private final Object coreRequest;
  private final Class<?> coreType;
  private final Constructor<?> newSource;
  private final Method parseFields;
  private final Method parseParts;

  private JettyForms(ServletRequest request) throws ReflectiveOperationException {
    this.request = request;
    coreRequest = Reflection.call(request, "getRequest");
    coreType = Reflection.load(request, "org.eclipse.jetty.server.Request");
    newSource =
        Reflection.load(request, "org.eclipse.jetty.io.content.InputStreamContentSource")
            .getConstructor(InputStream.class);
    parseFields =
        Reflection.load(request, FIELDS).getMethod("from", coreType, int.class, int.class);
    parseParts =
        Reflection.load(request, request.getClass().getPackageName() + ".ServletMultiPartFormData")
            .getMethod("from", ServletRequest.class);
  }

  /** Takes a request without wrappers. Null unless it is of a Jetty with these parsers. */
  static @Nullable JettyForms of(ServletRequest request) {
    try {
      return JettyStream.isJetty(request) ? new JettyForms(request) : null;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  /** Has Jetty forget that the stream was asked for, after which it takes no other charset. */
  boolean releaseStream() {
    try {
      Reflection.field(request, "_inputState").setInt(request, 0);
      return true;
    } catch (ReflectiveOperationException e) {
      return false;
    }
  }

  /** Does nothing if Jetty takes no form with the request's method and type, or has it already. */
  void parseFields(InputStream body, int maxFields, int maxBytes) {
    try {
      Object source = newSource.newInstance(body);
      InvocationHandler withBody =
          (proxy, method, arguments) ->
              READS.contains(method.getName())
                  ? source
                      .getClass()
                      .getMethod(method.getName(), method.getParameterTypes())
                      .invoke(source, arguments)
                  : method.invoke(coreRequest, arguments);
      Object shown =
          Proxy.newProxyInstance(coreType.getClassLoader(), new Class<?>[] {coreType}, withBody);
      parseFields.invoke(null, shown, maxFields, maxBytes);
    } catch (InvocationTargetException e) {
      // The charset is unknown, which Jetty finds again when the application asks.
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
  }

  /** The attribute that Jetty's parts are in, once they are parsed. */
  String partsAttribute() {
    return parseParts.getDeclaringClass().getName();
  }

  /** Takes a wrapper whose stream has the body. Does nothing without a multipart-config. */
  void parseParts(ServletRequest wrapper) {
    try {
      parseParts.invoke(null, wrapper);
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
  }

  private static IllegalStateException failure(ReflectiveOperationException cause) {
    return new IllegalStateException("Weir could not give Jetty a request's body back", cause);
  }
}
