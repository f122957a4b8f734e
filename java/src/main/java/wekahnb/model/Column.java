package wekahnb.model;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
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
  // Python gives the code of each of Weka's labels, and the codes of a gap, of minus infinity and
  // of infinity. Models from before 2.0 may have neither, nor labels for their bins.
  private final int[] labelCodes;
  private final int[] nonFiniteCodes;
  // Numbers that do not go by the cuts: special values, and the data's own markers for a gap.
  private final double[] exactValues;
  private final int[] exactCodes;

  Column(Tree saved) {
    this.saved = saved;
    index = saved.ints("index")[0];
    cuts = saved.has("cuts") ? saved.doubles("cuts") : null;
    labels = saved.has("labels") ? saved.list("labels", String.class) : binLabels(saved);
    labelCodes =
        saved.has("label_codes") ? saved.ints("label_codes") : IntStream.range(0, size()).toArray();
    nonFiniteCodes =
        saved.has("special_codes")
            ? saved.ints("special_codes")
            : new int[] {Fitted.GAP, 0, size() - 1};
    exactValues = saved.has("exact_values") ? saved.doubles("exact_values") : new double[0];
    exactCodes = saved.has("exact_codes") ? saved.ints("exact_codes") : new int[0];
  }

  static Column nominal(Attribute attribute) {
    List<String> labels = new ArrayList<>();
    for (int value = 0; value < attribute.numValues(); value++) {
      labels.add(attribute.value(value));
    }
    return new Column(named(attribute).with("labels", labels));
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

  /** The names of the coarse groups that a pair's table has. */
  List<String> groups() {
    return saved.list("groups", String.class);
  }

  int size() {
    return labels.size();
  }

  boolean isBinned() {
    return cuts != null;
  }

  /** A value equal to a cut point falls in the lower bin. An undeclared label is unknown. */
  int code(Instance row) {
    double value = row.value(index);
    if (Utils.isMissingValue(value)) {
      return nonFiniteCodes[0];
    }
    if (cuts == null) {
      return value >= 0 && value < labelCodes.length ? labelCodes[(int) value] : Fitted.GAP;
    }
    if (Double.isInfinite(value)) {
      return nonFiniteCodes[value < 0 ? 1 : 2];
    }
    for (int i = 0; i < exactValues.length; i++) {
      if (value == exactValues[i]) {
        return exactCodes[i];
      }
    }
    int bin = 0;
    while (bin < cuts.length && value > cuts[bin]) {
      bin++;
    }
    return bin;
  }

  static Tree named(Attribute attribute) {
    return new Tree().with("name", attribute.name()).with("index", new int[] {attribute.index()});
  }

  private static List<String> binLabels(Tree saved) {
    List<String> labels = new ArrayList<>();
    String lower = "-inf";
    for (double cut : saved.doubles("cuts")) {
      String upper = Utils.doubleToString(cut, CUT_DECIMALS);
      labels.add("(" + lower + ", " + upper + "]");
      lower = upper;
    }
    labels.add("(" + lower + ", inf)");
    return labels;
  }
}
