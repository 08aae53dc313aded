package dev.weir.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Parses a YAML file into flat settings, each with its line. Size and depth are bounded. */
final class RulesFileParser {
  static final int MAX_BYTES = 2 << 20;
  private static final int MAX_DEPTH = 16;
  private static final int MAX_VALUES = 200_000;
  private static final LoadSettings YAML =
      LoadSettings.builder().setMaxAliasesForCollections(MAX_VALUES).build();

  private final String name;
  private final Map<String, Setting> settings = new LinkedHashMap<>();
  private int values;

  private RulesFileParser(String name) {
    this.name = name;
  }

  static List<Setting> parse(String name, byte[] content) {
    var file = new RulesFileParser(name);
    file.compose(file.decode(content)).ifPresent(root -> file.addDocument(root));
    return List.copyOf(file.settings.values());
  }

  private String decode(byte[] content) {
    try (var reader = new YamlUnicodeReader(new ByteArrayInputStream(content))) {
      var text = new StringWriter();
      reader.transferTo(text);
      return text.toString().replace('\u00a0', ' '); // as pasted from a web page
    } catch (IOException e) {
      throw new SettingException(name + ": the file is not Unicode text; save it as UTF-8.");
    }
  }

  private Optional<Node> compose(String text) {
    try {
      // The composer recurses, so the depth is checked first.
      int depth = 0;
      for (Parser events = parser(text); events.hasNext(); ) {
        Event event = events.next();
        depth += event instanceof CollectionStartEvent ? 1 : 0;
        depth -= event instanceof CollectionEndEvent ? 1 : 0;
        checkDepth(depth, event.getStartMark());
      }
      return new Composer(YAML, parser(text)).getSingleNode();
    } catch (MarkedYamlEngineException e) {
      // Its own message quotes the lines around, which may hold a password.
      Optional<Mark> mark = e.getProblemMark();
      String line = text.lines().skip(mark.map(Mark::getLine).orElse(0)).findFirst().orElse("");
      throw fail(mark, YamlAdvice.on(e, line));
    } catch (YamlEngineException e) {
      throw new SettingException(
          name + ": the file holds characters that YAML does not allow; save it as UTF-8 text.");
    }
  }

  /** The library's own shortcuts are in a package that its module does not export. */
  private static Parser parser(String text) {
    return new ParserImpl(YAML, new StreamReader(YAML, text));
  }

  private void addDocument(Node root) {
    if (root instanceof MappingNode mapping) {
      addAll("", mapping, 1);
    } else if (!(root instanceof ScalarNode scalar && scalar.getValue().isEmpty())) {
      throw fail(
          root.getStartMark(),
          "expected lines such as \"limit: 100/min\", with a space after the colon");
    }
  }

  private void addAll(String prefix, MappingNode mapping, int depth) {
    entries(mapping, depth).forEach((key, entry) -> add(prefix + key, entry, depth));
  }

  /** A mapping's entries, with those that {@code <<} merges in. */
  private Map<String, NodeTuple> entries(MappingNode mapping, int depth) {
    checkDepth(depth, mapping.getStartMark());
    var own = new LinkedHashMap<String, NodeTuple>();
    var merged = new LinkedHashMap<String, NodeTuple>();
    for (NodeTuple entry : mapping.getValue()) {
      String key = text(entry.getKeyNode());
      NodeTuple earlier = key.equals("<<") ? null : own.put(key, entry);
      if (earlier != null) {
        throw duplicateKey(key, entry.getKeyNode(), place(earlier.getKeyNode().getStartMark()));
      }
      if (key.equals("<<")) {
        Node value = entry.getValueNode();
        for (Node base : value instanceof SequenceNode list ? list.getValue() : List.of(value)) {
          if (!(base instanceof MappingNode other)) {
            throw fail(
                entry.getKeyNode().getStartMark(), "<< merges keys and values, not a plain value");
          }
          entries(other, depth + 1).forEach(merged::putIfAbsent);
        }
      }
    }
    merged.forEach(own::putIfAbsent);
    return own;
  }

  private void add(String key, NodeTuple entry, int depth) {
    Node value = entry.getValueNode();
    if (value instanceof MappingNode mapping && !mapping.getValue().isEmpty()) {
      addAll(key + ".", mapping, depth + 1);
      return;
    }
    if (key.equals("rules") && value instanceof SequenceNode) {
      throw fail(
          value.getStartMark(),
          "rules is not a list: write each as \"name:\", with its keys indented below");
    }
    List<String> items =
        value instanceof SequenceNode list
            ? list.getValue().stream().map(this::item).toList()
            : List.of(value instanceof MappingNode ? "" : text(value));
    String place = place(entry.getKeyNode().getStartMark());
    Setting earlier =
        settings.put(key, new Setting(key, items, value instanceof SequenceNode, place));
    if (earlier != null) {
      throw duplicateKey(key, entry.getKeyNode(), earlier.place());
    }
  }

  /** A list's item. YAML takes {@code - file: /busy.html} for a mapping; it is meant as text. */
  private String item(Node node) {
    if (node instanceof MappingNode mapping && mapping.getValue().size() == 1) {
      NodeTuple only = mapping.getValue().get(0);
      return text(only.getKeyNode()) + ":" + text(only.getValueNode());
    }
    return text(node);
  }

  private String text(Node node) {
    if (++values > MAX_VALUES) {
      throw fail(node.getStartMark(), "the file has more than " + MAX_VALUES + " keys and values");
    }
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw fail(
        node.getStartMark(), "expected plain text here; put a value with { } or [ ] in quotes");
  }

  private void checkDepth(int depth, Optional<Mark> mark) {
    if (depth > MAX_DEPTH) {
      throw fail(mark, "the file is nested more than " + MAX_DEPTH + " deep");
    }
  }

  private SettingException duplicateKey(String key, Node second, String first) {
    return fail(second.getStartMark(), "duplicate key \"" + key + "\", first given at " + first);
  }

  private SettingException fail(Optional<Mark> mark, String reason) {
    return new SettingException(place(mark) + ": " + reason + ".");
  }

  private String place(Optional<Mark> mark) {
    return name + mark.map(at -> ", line " + (at.getLine() + 1)).orElse("");
  }
}
