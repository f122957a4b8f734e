package wekahnb.model;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import wekahnb.scoring.Lookups;
import wekahnb.tree.Tree;

/** The text of a model that a release before 2.0 saved. Later ones hold the text from Python. */
final class OldModelText {
  private static final int PARENTS_SHOWN = 3;

  private final Model model;
  private final List<Column> columns;
  private final int decimals;
  private final StringBuilder text = new StringBuilder();

  OldModelText(Model model, int decimals) {
    this.model = model;
    this.columns = model.columns();
    this.decimals = Math.max(0, decimals);
  }

  String text() {
    long binned = columns.stream().filter(Column::isBinned).count();
    line("Learner:    %s", model.learner());
    line("Class:      %s (%d values)", model.target().name(), model.target().size());
    line("Attributes: %d nominal, %d numeric in bins", columns.size() - binned, binned);
    Tree structure = model.structure();
    if (structure.has("worst_for")) {
      line("A gap or a label that training never saw is scored as its attribute's worst.");
    }
    if (structure.has("parent_weights")) {
      hiddenParents(new HiddenParents(model));
    }
    if (structure.has("parents")) {
      parents(Lookups.parentLists(structure.ints("parents"), columns.size()));
    }
    if (structure.has("subset")) {
      subset(structure.ints("subset"));
    }
    if (structure.has("round_errors")) {
      rounds(structure.doubles("round_errors"), structure.doubles("round_votes"));
    }
    if (model.form().has("splits")) {
      int[] splits = model.form().ints("splits");
      line("\nThe tree has %d splits. From the root on, they are by:\n", splits.length);
      line("  %s", listed(Arrays.stream(splits).distinct().toArray(), this::name));
    }
    if (model.card() != null) {
      return text + "\n" + model.card() + "\n";
    }
    boolean hasTables = OldScorecardText.suits(model);
    return text + (hasTables ? new OldScorecardText(model, decimals).text() : "");
  }

  private void hiddenParents(HiddenParents hidden) {
    line("\nEach attribute's strongest hidden parents, with their weights:\n");
    forEachColumn(
        child ->
            listed(
                hidden.strongest(child, PARENTS_SHOWN),
                parent -> name(parent) + " (" + number(hidden.weight(child, parent)) + ")"));
  }

  private void parents(int[][] parents) {
    line("\nEach attribute's parents, besides the class:\n");
    forEachColumn(child -> listed(parents[child], this::name));
  }

  private void subset(int[] subset) {
    line("\nAttributes chosen, in order (%d of %d):\n", subset.length, columns.size());
    for (int place = 0; place < subset.length; place++) {
      line("%4d. %s", place + 1, name(subset[place]));
    }
    if (subset.length == 0) {
      line("  None improves on predicting the commonest class.");
    }
  }

  private void rounds(double[] errors, double[] votes) {
    if (errors.length < 2) {
      line("\nBoosting kept fewer than two rounds, so this is plain naive Bayes.");
      return;
    }
    line("\nBoosting rounds:\n\n  Round  Weighted error      Vote");
    for (int round = 0; round < errors.length; round++) {
      line("%7d %13s %% %9s", round + 1, number(100 * errors[round]), number(votes[round]));
    }
  }

  private void forEachColumn(IntFunction<String> description) {
    int width = columns.stream().mapToInt(column -> column.name().length()).max().orElse(0);
    for (int i = 0; i < columns.size(); i++) {
      line("  %s%s  <-  %s", name(i), " ".repeat(width - name(i).length()), description.apply(i));
    }
  }

  private static String listed(int[] attributes, IntFunction<String> description) {
    if (attributes.length == 0) {
      return "(none)";
    }
    return Arrays.stream(attributes).mapToObj(description).collect(Collectors.joining(", "));
  }

  private String name(int attribute) {
    return columns.get(attribute).name();
  }

  private String number(double value) {
    return String.format(Locale.ROOT, "%." + decimals + "f", value);
  }

  private void line(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
