package dev.weir.it;

import dev.weir.it.harness.Gaps;

/** Where JAX-RS runtimes fall short of the suites. docs/jax-rs.md tells users of these. */
public final class KnownGaps {
  private static final Gaps PROVIDER =
      Gaps.NONE.and(
          "a sub-resource may bring the first rule at run time, so the provider only warns",
          "aFrontEndWithoutRulesIsAMistake");

  public static final Gaps JERSEY = PROVIDER;

  static final Gaps RESTEASY = PROVIDER;

  static final Gaps RESTEASY_ALONE =
      RESTEASY.and(
          "outside a WAR, RESTEasy tells nobody of its stop", "weirClosesWhenTheApplicationStops");

  static final Gaps CXF =
      PROVIDER
          .and(
              "CXF has SSE in a module of its own, which is not among the tested jars",
              "sseEndsWhenItsSinkIsClosed",
              "sseMayTakeAnyTime",
              "aHeadOfAnEventStreamHoldsNoSlot",
              "aBodyInPiecesIsSlowedAndUnchanged",
              "sseEndsWhenItsClientHasGone",
              "aSlotComesBackWhenOnlyWeirSeesThatTheClientHasGone")
          .and("CXF answers a malformed query with 500, before any filter", "inTheQuery")
          .and(
              "CXF answers for an entity that throws with its own 500, past every filter",
              "andForABodyThatFailsBeforeAnyOfItIsSent")
          .and("CXF reads a form before the resource can say so", "aFormMayTakeAnyTime")
          .and("CXF loads no features as services", "theFeatureIsFoundByItself");

  static final Gaps JERSEY_ON_JETTY = onJetty(JERSEY);

  private KnownGaps() {}

  /** Tomcat renews its threads after an undeploy, and Jetty does not. */
  static Gaps onJetty(Gaps runtime) {
    return runtime.and(
        "the runtime's own thread-locals can hold the class loader",
        "tenRedeploymentsLeaveNoThreadAndNoClassLoader");
  }
}
