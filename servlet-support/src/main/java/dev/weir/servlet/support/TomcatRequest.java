package dev.weir.servlet.support;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A request whose body Tomcat has back. All that is left to do is to start a ReadListener. */
final class TomcatRequest extends AsyncRequestWrapper {
  private final TomcatInput tomcat;
  private @Nullable ServletInputStream stream;

  TomcatRequest(HttpServletRequest request, ServletResponse response, TomcatInput tomcat) {
    super(request, response);
    this.tomcat = tomcat;
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (stream == null) {
      stream = new Stream(super.getInputStream());
    }
    return stream;
  }

  /** Sets a listener that is also to hear of the bytes that Tomcat has been given back. */
  static void listen(
      HttpServletRequest request,
      TomcatInput tomcat,
      ServletInputStream stream,
      ReadListener listener) {
    if (!request.isAsyncStarted()) {
      stream.setReadListener(listener); // which throws
      return;
    }
    AsyncContext async = request.getAsyncContext();
    Runnable undo = tomcat.showBufferToListener();
    try {
      async.addListener(new AtEnd(undo));
      stream.setReadListener(listener);
    } catch (RuntimeException e) {
      undo.run();
      throw e;
    }
  }

  private record AtEnd(Runnable undo) implements AsyncListener {
    @Override
    public void onComplete(AsyncEvent event) {
      undo.run();
    }

    @Override
    public void onError(AsyncEvent event) {
      undo.run();
    }

    @Override
    public void onTimeout(AsyncEvent event) {}

    @Override
    public void onStartAsync(AsyncEvent event) {
      undo.run(); // The ReadListener has gone with the cycle before.
    }
  }

  private final class Stream extends ServletInputStream {
    private final ServletInputStream source;

    Stream(ServletInputStream source) {
      this.source = source;
    }

    @Override
    public int read() throws IOException {
      return source.read();
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return source.read(into, offset, length);
    }

    @Override
    public int available() throws IOException {
      return source.available();
    }

    @Override
    public boolean isFinished() {
      return source.isFinished();
    }

    @Override
    public boolean isReady() {
      return source.isReady();
    }

    @Override
    public void close() throws IOException {
      source.close();
    }

    @Override
    public void setReadListener(ReadListener listener) {
      listen(TomcatRequest.this, tomcat, source, listener);
    }
  }
}
