package org.apache.catalina.connector;

import java.io.IOException;

/** Has the name of Tomcat's, by which Weir knows it. */
public final class ClientAbortException extends IOException {
  private static final long serialVersionUID = 1L;
}
