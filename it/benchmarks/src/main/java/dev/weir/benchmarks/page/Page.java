package dev.weir.benchmarks.page;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * docs/performance.md. A block is what stands between {@code <!-- NAME -->} and {@code <!-- /NAME
 * -->}, and nothing else is ever changed.
 */
public final class Page {
  private static final Path FILE = Path.of("../../docs/performance.md");
  private static final String CHART = "performance.svg";

  private String text;

  private Page(String text) {
    this.text = text;
  }

  public static Page read() throws IOException {
    return new Page(Files.readString(FILE));
  }

  /** Throws if the page lacks the markers. */
  public String block(String name) {
    return find(name).group(1);
  }

  public void replace(String name, String content) {
    Matcher block = find(name);
    text =
        text.substring(0, block.start(1))
            + "\n\n"
            + content
            + "\n\n"
            + text.substring(block.end(1));
  }

  /** Draws the chart from the page's tables, so that the two agree whichever suites have run. */
  public void write() throws IOException {
    Files.writeString(FILE.resolveSibling(CHART), Chart.of(this));
    replace("chart", "![Weir beside its peers, from the tables below](" + CHART + ")");
    Files.writeString(FILE, text);
  }

  /** A table's first line that begins with these cells, by heading; empty if there is none. */
  Map<String, String> line(String table, List<String> start) {
    List<List<String>> lines =
        block(table)
            .lines()
            .filter(line -> line.startsWith("|"))
            .map(line -> Splitter.on('|').trimResults().splitToList(line.substring(1)))
            .toList();
    Map<String, String> cells = new HashMap<>();
    lines.stream()
        .skip(2)
        .filter(line -> Collections.indexOfSubList(line, start) == 0)
        .findFirst()
        .ifPresent(line -> Streams.forEachPair(lines.get(0).stream(), line.stream(), cells::put));
    return cells;
  }

  private Matcher find(String name) {
    String markers = "<!-- %s -->(.*?)<!-- /%s -->".formatted(name, name);
    Matcher block = Pattern.compile(markers, Pattern.DOTALL).matcher(text);
    if (!block.find()) {
      throw new IllegalStateException(
          "docs/performance.md lacks " + markers.replace("(.*?)", " and "));
    }
    return block;
  }
}
