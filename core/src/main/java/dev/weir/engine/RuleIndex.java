package dev.weir.engine;

import dev.weir.rule.internal.Caller;
import dev.weir.rule.internal.CompiledCondition;
import dev.weir.rule.internal.PathPattern;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A tree of path segments that narrows many rules down to those that may match a request. It only
 * saves time: the rules' own conditions have the last word.
 */
final class RuleIndex {
  private static final int[] NONE = {};

  /** Up to here, trying each rule is quicker than the tree. */
  private static final int FEW = 3;

  private static final class Node {
    final Map<String, Node> children = new HashMap<>();
    @Nullable Node any;
    int[] rules = NONE;

    Node child(String segment) {
      if (!segment.equals(PathPattern.ANY)) {
        return children.computeIfAbsent(segment, s -> new Node());
      }
      if (any == null) {
        any = new Node();
      }
      return any;
    }

    boolean isLeaf() {
      return any == null && children.isEmpty();
    }
  }

  private final Node root = new Node();

  /** Takes the {@code match} conditions of each rule. */
  RuleIndex(List<List<CompiledCondition>> matches) {
    for (int rule = 0; rule < matches.size(); rule++) {
      for (CompiledCondition condition : matches.get(rule)) {
        Node node = root;
        for (String segment : matches.size() <= FEW ? List.<String>of() : condition.segments()) {
          node = node.child(segment);
        }
        node.rules = union(node.rules, new int[] {rule});
      }
    }
  }

  /** The positions of the rules that may match, in order. */
  int[] candidates(Caller caller) {
    return root.isLeaf() ? root.rules : below(root, caller.path(), 0);
  }

  private static int[] below(Node node, String path, int from) {
    int start = PathPattern.segmentStart(path, from);
    if (node.isLeaf() || start == path.length()) {
      return node.rules;
    }
    int end = PathPattern.segmentEnd(path, start);
    Node named = node.children.isEmpty() ? null : node.children.get(path.substring(start, end));
    int[] found = named == null ? node.rules : union(node.rules, below(named, path, end));
    return node.any == null ? found : union(found, below(node.any, path, end));
  }

  private static int[] union(int[] one, int[] other) {
    if (one.length == 0 || other.length == 0) {
      return one.length == 0 ? other : one;
    }
    int[] both = new int[one.length + other.length];
    int size = 0;
    for (int i = 0, j = 0; i < one.length || j < other.length; ) {
      boolean isFirst = j == other.length || (i < one.length && one[i] <= other[j]);
      int rule = isFirst ? one[i++] : other[j++];
      if (size == 0 || both[size - 1] != rule) {
        both[size++] = rule;
      }
    }
    return size == both.length ? both : Arrays.copyOf(both, size);
  }
}
