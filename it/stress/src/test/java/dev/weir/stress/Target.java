package dev.weir.stress;

/** Gives any bytes to one parser, and throws if the parser breaks a promise. */
public interface Target {
  void check(byte[] input) throws Exception;
}
