package dev.weir.config;

import java.util.regex.Pattern;

/** Takes what may be a secret out of a value that an error shows. */
final class Secrets {
  private static final int LONGEST_SHOWN = 200;
  private static final int LONGEST_READ = 1000;

  private static final String PLACEHOLDER_DEFAULT = "(?<=:-).*?(?=})";
  private static final String URL_LOGIN = "(?<=://|\\w:(?!//)|^:)(?:.*(?i:password=).*|.*(?=@))";
  private static final String URL_LOGIN_WITHOUT_AT =
      "(?<=://[^/:@\\[]{0,80}:)(?!\\d{1,5}(?:[/,?\\s]|$)|\\$\\{)[^@]+$";
  private static final String OPTION = "(?<=(?i:password|secret|token)=)(?!\\$\\{)[^&;\\s]+";
  private static final String COMPARED_VALUE =
      "(?<=(?i:(?<!path):|header|cookie|query|session)[^=,]{0,80}=)(?!\\$\\{).+";
  private static final String COMPARED_VALUE_WITHOUT_EQUALS =
      "(?<=(?i:header|cookie|query): ?[\\w-]{1,80}[: ~<>^])(?![+=]).+";

  private static final Pattern ANY =
      Pattern.compile(
          String.join(
              "|",
              PLACEHOLDER_DEFAULT,
              URL_LOGIN,
              URL_LOGIN_WITHOUT_AT,
              OPTION,
              COMPARED_VALUE,
              COMPARED_VALUE_WITHOUT_EQUALS));

  private Secrets() {}

  static String hide(String text) {
    // What is cut off could hold the @ or the } that marks a secret before it.
    String bounded = text.length() <= LONGEST_READ ? text : text.substring(0, LONGEST_READ) + "}@";
    String hidden = ANY.matcher(bounded).replaceAll("***");
    return hidden.length() <= LONGEST_SHOWN ? hidden : hidden.substring(0, LONGEST_SHOWN) + "...";
  }
}
