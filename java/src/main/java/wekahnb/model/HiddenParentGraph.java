package wekahnb.model;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The attributes in one row and their hidden parents in another, since arrows between the
 * attributes themselves would run in circles. A hidden parent's table holds its weights.
 */
final class HiddenParentGraph {
  private HiddenParentGraph() {}

  static String of(Model model) {
    List<Column> columns = model.columns();
    HiddenParents hidden = new HiddenParents(model);
    Bif bif = new Bif();
    // With one outcome for each attribute, a hidden parent's table has a single row.
    columns.forEach(column -> bif.node(column.name(), List.of("any")));
    for (int i = 0; i < columns.size(); i++) {
      int child = i;
      int[] parents = hidden.strongest(child, columns.size());
      if (parents.length > 0) {
        List<String> names =
            Arrays.stream(parents).mapToObj(columns::get).map(Column::name)
                .collect(Collectors.toList());
        bif.define(
            bif.node("hp(" + columns.get(child).name() + ")", names),
            hidden.strongest(child, HiddenParents.SHOWN),
            Arrays.stream(parents).mapToDouble(parent -> hidden.weight(child, parent)).toArray());
      }
    }
    return bif.xml("Hidden parents");
  }
}
