package org.springframework.security.access;

/** Has the name of Spring Security's denial, which is all that Weir knows of that class. */
public class AccessDeniedException extends RuntimeException {
  private static final long serialVersionUID = 1L;
}
