package wekahnb.model;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Each attribute's hidden parent, below the attribute that weighs most in it. Its table holds all
 * the weights. With more arrows than that, Weka's layout is a tangle.
 */
final class HiddenParentGraph {
  private HiddenParentGraph() {}

  static String of(Model model) {
    List<String> names = model.columns().stream().map(Column::name).collect(Collectors.toList());
    HiddenParents hidden = new HiddenParents(model);
    Bif bif = new Bif();
    Map<Integer, Integer> nodes = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      int child = i;
      int[] parents = hidden.strongest(child, names.size());
      if (parents.length == 0) {
        bif.node("hp(" + names.get(child) + "): none", List.of("none"));
        continue;
      }
      // With one outcome for the attribute above it, a hidden parent's table has a single row.
      int above = nodes.computeIfAbsent(parents[0], p -> bif.node(names.get(p), List.of("any")));
      List<String> mixed = Arrays.stream(parents).mapToObj(names::get).collect(Collectors.toList());
      bif.define(
          bif.node("hp(" + names.get(child) + ")", mixed),
          new int[] {above},
          Arrays.stream(parents).mapToDouble(parent -> hidden.weight(child, parent)).toArray());
    }
    return bif.xml("Hidden parents");
  }
}
