package dev.weir.servlet.support;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * The unread body of a request that Weir has answered. Tomcat reads such a body to its end on the
 * request's thread, however slowly it comes, so refused uploads could hold all of its threads. To
 * close the connection at once is no cure: a client that is still sending may lose the answer.
 *
 * <p>So this reads the rest in Tomcat's place, for a bounded time, and has the connection closed if
 * that does not do. A few requests at a time get long enough for a slow line. The others get a
 * moment, which does for a body that is on its way. Jetty and HTTP/2 wait for no unread body.
 */
public final class RefusedUpload {
  /** The milliseconds to wait for the next bytes, and for all. */
  private record Patience(long next, long all) {}

  private static final Patience LONG = new Patience(1_000, 30_000);
  private static final Patience SHORT = new Patience(20, 100);
  private static final Semaphore PATIENT_THREADS = new Semaphore(16);

  private final Object answer;
  private final Object buffer;
  private final Object coyote;
  private final Object socket;
  private final long mostBytes;
  private final Method read;
  private final Method setTimeout;
  private final Method action;
  private final Object stopSwallowing;

  private RefusedUpload(Object facade) throws ReflectiveOperationException {
    Object request = Reflection.get(facade, "request");
    answer = Reflection.call(request, "getResponse");
    buffer = Reflection.get(request, "inputBuffer");
    coyote = Reflection.call(request, "getCoyoteRequest");
    Object processor = Reflection.get(coyote, "hook");
    socket = Reflection.get(processor, "socketWrapper");
    int most = (int) Reflection.call(Reflection.get(processor, "protocol"), "getMaxSwallowSize");
    mostBytes = most < 0 ? Long.MAX_VALUE : most;
    Class<?> handler =
        Reflection.load(coyote, "org.apache.tomcat.util.net.ApplicationBufferHandler");
    Class<?> code = Reflection.load(coyote, "org.apache.coyote.ActionCode");
    read = coyote.getClass().getMethod("doRead", handler);
    setTimeout = socket.getClass().getMethod("setReadTimeout", long.class);
    action = coyote.getClass().getMethod("action", code, Object.class);
    stopSwallowing = code.getField("DISABLE_SWALLOW_INPUT").get(null);
  }

  /** Call it before the answer is written. It acts once all filters are done, if Tomcat tells. */
  public static void dropRest(HttpServletRequest request, HttpServletResponse response) {
    HttpServletRequest own = ServletRequests.innermost(request);
    if (TomcatInput.isTomcat(own)
        && ServletRequests.isHttp1(own)
        && (own.getContentLengthLong() > 0 || ServletRequests.isChunked(own))) {
      HttpServletResponse answer = ServletResponses.innermost(response);
      if (!FinalHeaders.watch(request, () -> drop(own, answer, /* isAnswered= */ true))) {
        drop(own, answer, /* isAnswered= */ false);
      }
    }
  }

  private static void drop(
      HttpServletRequest request, HttpServletResponse response, boolean isAnswered) {
    boolean isPatient = isAnswered && PATIENT_THREADS.tryAcquire();
    try {
      var upload = new RefusedUpload(request);
      if (upload.isFinished()) {
        return;
      }
      if (isPatient || (isAnswered && response.isCommitted())) {
        Reflection.call(upload.answer, "finishResponse"); // A failed read would cut it off.
      }
      // One read of a chunk's head lasts for as long as the client keeps adding to that.
      boolean mayRead = isPatient || !ServletRequests.isChunked(request);
      if (!mayRead || !upload.readToEnd(isPatient ? LONG : SHORT)) {
        response.setHeader("Connection", "close");
        upload.action.invoke(upload.coyote, upload.stopSwallowing, null);
      }
    } catch (InvocationTargetException e) {
      // The client has gone.
    } catch (ReflectiveOperationException e) {
      // This Tomcat or its connector is not one that Weir knows, and is left to itself.
    } finally {
      if (isPatient) {
        PATIENT_THREADS.release();
      }
    }
  }

  private boolean isFinished() throws ReflectiveOperationException {
    return (boolean) Reflection.call(coyote, "isFinished");
  }

  private boolean readToEnd(Patience patience) throws ReflectiveOperationException {
    Object usual = Reflection.call(socket, "getReadTimeout");
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(patience.all);
    setTimeout.invoke(socket, patience.next);
    try {
      for (long total = 0; total <= mostBytes && System.nanoTime() - deadline < 0; ) {
        int count = (int) read.invoke(coyote, buffer);
        var dropped = (ByteBuffer) Reflection.call(buffer, "getByteBuffer");
        dropped.position(dropped.limit());
        if (count < 0 || isFinished()) {
          return true;
        }
        total += count;
      }
      return false;
    } catch (InvocationTargetException e) {
      return false; // The time is up, or the upload has broken off.
    } finally {
      setTimeout.invoke(socket, usual);
    }
  }
}
