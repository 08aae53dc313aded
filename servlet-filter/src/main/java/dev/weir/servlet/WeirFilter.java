package dev.weir.servlet;

import dev.weir.FrontEnds;
import dev.weir.Weir;
import dev.weir.config.Setting;
import dev.weir.engine.Gate;
import dev.weir.engine.Passage;
import dev.weir.http.Reply;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies Weir's rules to the requests that it is mapped to. Settings come from its init-params,
 * from context-params that begin with {@code weir.}, and from {@code /WEB-INF/weir.yaml}.
 */
public final class WeirFilter implements Filter {
  /**
   * The name of a context attribute. An {@link java.time.InstantSource} that a test's listener puts
   * there replaces the system's clock.
   */
  public static final String CLOCK = "dev.weir.clock";

  private final @Nullable Weir given;
  private final List<String> decides;
  private @Nullable ServletContext context;
  private @Nullable Gate gate;

  /** A filter on the application's Weir, which is closed on undeploy. */
  public WeirFilter() {
    this.given = null;
    this.decides = List.of();
  }

  /**
   * A filter on a Weir that the caller has built, and closes.
   *
   * @param decides the rules that are decided at this filter and nowhere else
   */
  public WeirFilter(Weir weir, String... decides) {
    this.given = weir;
    this.decides = List.of(decides);
  }

  /** The application's Weir, which its filters share. It is built on first use. */
  public static Weir weir(ServletContext context) {
    return Application.weir(context);
  }

  /** Whether a rule refused the request, and its {@code proceed} step let it go on. */
  public static boolean isDegraded(ServletRequest request) {
    return request.getAttribute(Passage.DEGRADED) != null;
  }

  @Override
  public void init(FilterConfig config) throws ServletException {
    ServletContext context = config.getServletContext();
    this.context = context;
    List<Setting> parameters = new ArrayList<>(Application.parameters(config));
    if (!decides.isEmpty()) {
      parameters.add(Setting.of("decides", String.join(",", decides), "new WeirFilter"));
    }
    try {
      Weir weir =
          given != null ? Application.adopt(context, given) : Application.weir(context, config);
      gate = FrontEnds.join(weir, config.getFilterName(), parameters);
    } catch (IllegalArgumentException e) {
      destroy(); // which the container leaves out for a filter that did not start
      throw new ServletException("Weir cannot start. " + e.getMessage(), e);
    }
  }

  @Override
  public void doFilter(ServletRequest req, ServletResponse res, FilterChain chain)
      throws IOException, ServletException {
    if (!(req instanceof HttpServletRequest request && res instanceof HttpServletResponse response)
        || request.getDispatcherType() == DispatcherType.INCLUDE) {
      chain.doFilter(req, res);
      return;
    }
    Gate gate = Objects.requireNonNull(this.gate, "the filter's init method has not been called");
    var view = new ServletRequestView(request);
    Passage passage =
        request.getDispatcherType() == DispatcherType.REQUEST ? null : gate.find(view);
    if (passage != null) {
      passage.keepCharges();
    }
    // An error page is the application's answer, not a new request.
    if (request.getDispatcherType() != DispatcherType.ERROR) {
      passage = gate.decide(view);
    }
    if (passage == null) {
      chain.doFilter(req, res);
      return;
    }
    Reply reply = passage.reply();
    if (reply != null) {
      Responses.send(passage, reply, request, response);
      return;
    }
    String witness = Responses.describe(passage, request, response);
    try {
      chain.doFilter(req, res);
    } finally {
      Responses.restore(witness, passage, request, response);
    }
  }

  @Override
  public void destroy() {
    if (context != null) {
      Application.close(context);
    }
  }
}
