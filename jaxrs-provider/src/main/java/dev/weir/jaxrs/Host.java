package dev.weir.jaxrs;

import dev.weir.Deployment;
import dev.weir.http.Request;

/** What the application is deployed in. Without an override, that is no servlet container. */
class Host {
  Deployment deployment() {
    return Deployment.standalone();
  }

  /** Whether a request that a servlet filter sees is on its way to the JAX-RS runtime. */
  boolean leadsToRuntime(Request request) {
    return false;
  }

  boolean hasServletContext() {
    return false;
  }

  /** Whether the server can tell a request's URL after a filter has rewritten it. */
  boolean keepsSentUrl() {
    return false;
  }

  /** Whether the host closes the application's Weir when it stops. */
  boolean closesWeir() {
    return false;
  }
}
