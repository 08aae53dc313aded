package dev.weir.body;

import java.util.ArrayList;
import java.util.List;

/** Reads a header of the form {@code kind; name=value; name="value"}. */
final class HeaderValue {
  /** Each value costs a search of the body. */
  private static final int MAX_VALUES = 2;

  private HeaderValue() {}

  static boolean is(String header, String kind) {
    int end = header.indexOf(';');
    return (end < 0 ? header : header.substring(0, end)).strip().equalsIgnoreCase(kind);
  }

  /** Whether there are lines, and each is of this kind. */
  static boolean areAll(List<String> lines, String kind) {
    for (String line : lines) {
      if (!is(line, kind)) {
        return false;
      }
    }
    return !lines.isEmpty();
  }

  /** Each value of a parameter of Content-Type, as servers differ in which one they take. */
  static List<String> parameters(List<String> lines, String name) {
    List<String> values = new ArrayList<>(0);
    for (String line : lines) {
      values.addAll(parameter(line, name));
    }
    if (values.size() > MAX_VALUES) {
      throw new BadBodyException(400, "The request's Content-Type repeats its " + name + ".");
    }
    return values;
  }

  static List<String> parameter(String header, String name) {
    List<String> values = new ArrayList<>(0);
    for (int at = header.indexOf(';'); at >= 0; at = header.indexOf(';', at)) {
      int start = ++at;
      while (at < header.length() && header.charAt(at) != '=' && header.charAt(at) != ';') {
        at++;
      }
      if (header.startsWith("=", at)) {
        boolean isWanted = header.substring(start, at).strip().equalsIgnoreCase(name);
        var value = new StringBuilder();
        at = readValue(header, at + 1, value);
        if (isWanted) {
          values.add(value.toString());
        }
      }
    }
    return values;
  }

  /** Returns where the value ends. */
  private static int readValue(String header, int start, StringBuilder value) {
    int at = start;
    while (at < header.length() && header.charAt(at) <= ' ') {
      at++;
    }
    if (!header.startsWith("\"", at)) {
      int semicolon = header.indexOf(';', at);
      int end = semicolon < 0 ? header.length() : semicolon;
      value.append(header.substring(at, end).strip());
      return end;
    }
    for (at++; at < header.length() && header.charAt(at) != '"'; at++) {
      // Other backslashes stay, for the sake of Windows paths.
      if (header.startsWith("\\\"", at) || header.startsWith("\\\\", at)) {
        at++;
      }
      value.append(header.charAt(at));
    }
    return at;
  }
}
