package wekahnb.model;

import java.util.ArrayList;
import java.util.List;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Utils;
import wekahnb.scoring.Fitted;
import wekahnb.tree.Tree;

/** One of Weka's attributes as learners see it: labelled values, or bins of a number. */
final class Column {
  private static final int CUT_DECIMALS = 6;

  private final Tree saved;
  private final int index;
  private final List<String> labels;
  private final double[] cuts;

  Column(Tree saved) {
    this.saved = saved;
    index = saved.ints("index")[0];
    cuts = saved.has("cuts") ? saved.doubles("cuts") : null;
    labels = cuts == null ? saved.list("labels", String.class) : binLabels(cuts);
  }

  static Column nominal(Attribute attribute) {
    List<String> labels = new ArrayList<>();
    for (int value = 0; value < attribute.numValues(); value++) {
      labels.add(attribute.value(value));
    }
    return new Column(named(attribute).with("labels", labels));
  }

  static Column binned(Attribute attribute, double[] cuts) {
    return new Column(named(attribute).with("cuts", cuts));
  }

  Tree saved() {
    return saved;
  }

  String name() {
    return saved.text("name");
  }

  List<String> labels() {
    return labels;
  }

  int size() {
    return labels.size();
  }

  boolean isBinned() {
    return cuts != null;
  }

  /** A value equal to a cut point falls in the lower bin. An undeclared label is a gap. */
  int code(Instance row) {
    double value = row.value(index);
    if (Utils.isMissingValue(value)) {
      return Fitted.GAP;
    }
    if (cuts == null) {
      return value >= 0 && value < size() ? (int) value : Fitted.GAP;
    }
    int bin = 0;
    while (bin < cuts.length && value > cuts[bin]) {
      bin++;
    }
    return bin;
  }

  private static Tree named(Attribute attribute) {
    return new Tree().with("name", attribute.name()).with("index", new int[] {attribute.index()});
  }

  private static List<String> binLabels(double[] cuts) {
    List<String> labels = new ArrayList<>();
    String lower = "-inf";
    for (double cut : cuts) {
      String upper = Utils.doubleToString(cut, CUT_DECIMALS);
      labels.add("(" + lower + ", " + upper + "]");
      lower = upper;
    }
    labels.add("(" + lower + ", inf)");
    return labels;
  }
}
