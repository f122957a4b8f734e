package wekahnb.model;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import weka.core.WekaException;
import wekahnb.scoring.Lookups;
import wekahnb.tree.Tree;

/** A product of lookup tables as the Bayesian network that it is. */
final class NetworkGraph {
  // The Explorer asks for the graph after every fit, so a vast one would cost users who never look.
  private static final int MOST_CELLS = 2_000_000;

  private NetworkGraph() {}

  static String of(Model model) throws WekaException {
    if (model.columns().isEmpty()) {
      throw new WekaException("This network has no attributes to draw.");
    }
    Tree tables = model.form().list("parts", Tree.class).get(0);
    if (tables.doubles("log_values").length > MOST_CELLS) {
      throw new WekaException("This network's tables are too large to draw.");
    }
    Lookups lookups = new Lookups(tables);
    Bif bif = new Bif();
    model.columns().forEach(column -> bif.node(column.name(), column.labels()));
    int target = bif.node(model.target().name(), model.target().labels());
    double[] prior = Arrays.stream(model.form().doubles("log_prior")).map(Math::exp).toArray();
    bif.define(target, new int[0], prior);
    for (int i = 0; i < model.columns().size(); i++) {
      IntStream others = IntStream.of(lookups.parentsOf(i));
      int[] parents = IntStream.concat(IntStream.of(target), others).toArray();
      bif.define(i, parents, table(model, lookups, i));
    }
    return bif.xml("Network");
  }

  /** P(attribute | class, parents), with axes for the class, each parent and the attribute. */
  private static double[] table(Model model, Lookups lookups, int attribute) {
    List<Column> columns = model.columns();
    int[] axes =
        IntStream.concat(IntStream.of(lookups.parentsOf(attribute)), IntStream.of(attribute))
            .toArray();
    int cells = model.target().size();
    for (int axis : axes) {
      cells *= columns.get(axis).size();
    }
    double[] table = new double[cells];
    int[] codes = new int[columns.size()];
    for (int cell = 0; cell < cells; cell++) {
      int rest = cell;
      for (int a = axes.length - 1; a >= 0; a--) {
        codes[axes[a]] = rest % columns.get(axes[a]).size();
        rest /= columns.get(axes[a]).size();
      }
      table[cell] = Math.exp(lookups.term(codes, attribute, rest));
    }
    return table;
  }
}
