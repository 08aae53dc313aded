package dev.weir.body;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the lines of a Content-Type header say that a body is. */
final class ContentTypes {
  /** Some parsers go by the start of the type, and JAX-RS runtimes let a wildcard match. */
  private static final Pattern FORM = Pattern.compile("form-urlencoded|multipart/|\\*");

  private static final String CXF = "org/apache/cxf/jaxrs/utils/FormUtils.class";

  /** CXF fills a {@code @FormParam} from a body that has no type. */
  private static final boolean IS_UNTYPED_A_FORM =
      Stream.of(ContentTypes.class.getClassLoader(), Thread.currentThread().getContextClassLoader())
          .anyMatch(loader -> loader != null && loader.getResource(CXF) != null);

  private ContentTypes() {}

  static boolean mayNameForm(List<String> lines) {
    String header = String.join(",", lines).toLowerCase(Locale.ROOT);
    return header.indexOf('/') < 0 ? IS_UNTYPED_A_FORM : FORM.matcher(header).find();
  }

  static boolean namesJson(List<String> lines) {
    return lines.stream()
        .anyMatch(line -> line.split(";", 2)[0].toLowerCase(Locale.ROOT).contains("json"));
  }
}
