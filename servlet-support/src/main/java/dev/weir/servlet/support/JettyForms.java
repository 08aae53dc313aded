package dev.weir.servlet.support;

import dev.weir.body.BufferedBody;
import dev.weir.body.FormParser;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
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

  private static final String LIMITS = "org.eclipse.jetty.server.Request.";
  private static final Set<String> READS = Set.of("read", "demand", "fail");

  private final HttpServletRequest request;
  private final Object coreRequest;
  private final Class<?> coreType;
  private final Constructor<?> newSource;
  private final Method parseFields;
  private final Method parseParts;

  private JettyForms(HttpServletRequest request) throws ReflectiveOperationException {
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
  static @Nullable JettyForms of(HttpServletRequest request) {
    try {
      return JettyStream.isJetty(request) ? new JettyForms(request) : null;
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  /** Has Jetty forget that the stream was asked for, after which it takes no other charset. */
  void releaseStream() {
    try {
      Reflection.field(request, "_inputState").setInt(request, 0);
    } catch (ReflectiveOperationException e) {
      // Weir's wrapper keeps the charset too.
    }
  }

  /** Says whether the body has gone to the form, so that the stream is to be empty. */
  boolean parse(BufferedBody body) {
    if (!FormParser.isMultipart(ServletRequests.contentType(request))) {
      parseFields(body.replay());
      return request.getAttribute(FIELDS) != null;
    }
    if (hasParts()) {
      return false;
    }
    parseParts(
        new HttpServletRequestWrapper(request) {
          @Override
          public ServletInputStream getInputStream() {
            return new ReplayedStream(this, body, () -> {});
          }
        });
    return hasParts();
  }

  /** Does nothing if Jetty takes no form with the request's method and type, or has it already. */
  private void parseFields(InputStream body) {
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
      parseFields.invoke(null, shown, limit("maxFormKeys"), limit("maxFormContentSize"));
    } catch (InvocationTargetException e) {
      // The charset is unknown, which Jetty finds again when the application asks.
    } catch (ReflectiveOperationException e) {
      throw failure(e);
    }
  }

  /** A negative number has Jetty use its default. */
  private int limit(String name) {
    Object limit = request.getServletContext().getAttribute(LIMITS + name);
    return limit instanceof Integer number ? number : -1;
  }

  /** The attribute with the parts is named after their parser. */
  private boolean hasParts() {
    return request.getAttribute(parseParts.getDeclaringClass().getName()) != null;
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
