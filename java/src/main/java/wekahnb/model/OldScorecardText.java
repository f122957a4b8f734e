package wekahnb.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import wekahnb.scoring.Lookups;
import wekahnb.scoring.Pairs;
import wekahnb.tree.Tree;

/** The part of {@link OldModelText} that shows plain tables to add up. */
final class OldScorecardText {
  private static final int MOST_PAIR_ENTRIES = 20_000;

  private final List<Column> columns;
  private final List<String> classes;
  private final Tree form;
  private final int decimals;
  // With two classes, one entry says it all: the log odds of the second.
  private final boolean isOdds;
  private final StringBuilder text = new StringBuilder();

  OldScorecardText(Model model, int decimals) {
    this.decimals = decimals;
    columns = model.columns();
    classes = model.target().labels();
    form = model.form();
    isOdds = classes.size() == 2;
  }

  /** Whether the model is a table for each attribute alone, and perhaps tables for pairs. */
  static boolean suits(Model model) {
    return model.form().has("parts")
        && model.columns().stream().allMatch(column -> column.saved().has("weights"))
        && model.form().list("parts", Tree.class).stream().allMatch(OldScorecardText::isPlain);
  }

  private static boolean isPlain(Tree part) {
    return part.has("members")
        || part.has("parents") && IntStream.of(part.ints("parents")).allMatch(each -> each < 0);
  }

  String text() {
    text.append("\nAdd up the start and a row's entry from each table.\n");
    text.append(
        isOdds
            ? "The sum is the log odds of '" + classes.get(1) + "'.\n"
            : "The classes' probabilities are the softmax of their sums.\n");
    boolean hasBands = columns.stream().anyMatch(Column::isBinned);
    text.append(hasBands ? "A band such as '1 to 2' holds 2, but not 1.\n\n" : "\n");
    List<Tree> parts = form.list("parts", Tree.class);
    singles(
        parts.stream().filter(part -> part.has("parents")).map(Lookups::new)
            .toArray(Lookups[]::new));
    parts.stream().filter(part -> part.has("members")).map(Pairs::new).forEach(this::pairs);
    return text.toString();
  }

  private void singles(Lookups[] parts) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(new ArrayList<>(List.of("", "Rows")));
    lines.get(0).addAll(isOdds ? List.of("Log odds") : classes);
    lines.add(line("Start", "", c -> form.doubles("log_prior")[c]));
    int[] codes = new int[columns.size()];
    for (int i = 0; i < codes.length; i++) {
      int attribute = i;
      Column column = columns.get(i);
      lines.add(List.of(""));
      lines.add(List.of(column.name()));
      for (int code = 0; code < column.size(); code++) {
        codes[i] = code;
        String rows = String.valueOf(Math.round(column.saved().doubles("weights")[code]));
        String band = "  " + column.labels().get(code);
        lines.add(line(band, rows, c -> sum(parts, codes, attribute, c)));
      }
    }
    align(lines);
  }

  private static double sum(Lookups[] parts, int[] codes, int attribute, int classIndex) {
    double sum = 0;
    for (Lookups part : parts) {
      sum += part.term(codes, attribute, classIndex);
    }
    return sum;
  }

  private void pairs(Pairs pairs) {
    int entries = 0;
    for (int pair = 0; pair < pairs.size(); pair++) {
      Column first = columns.get(pairs.first(pair));
      Column second = columns.get(pairs.second(pair));
      text.append('\n').append(first.name()).append(" (down) with ").append(second.name());
      entries += first.groups().size() * second.groups().size() * (isOdds ? 1 : classes.size());
      if (entries > MOST_PAIR_ENTRIES) {
        text.append(": not shown, for length\n");
        continue;
      }
      text.append(" (across)\n");
      for (int c = isOdds ? 1 : 0; c < classes.size(); c++) {
        grid(pairs, pair, c);
      }
    }
  }

  private void grid(Pairs pairs, int pair, int classIndex) {
    List<String> down = columns.get(pairs.first(pair)).groups();
    List<String> across = columns.get(pairs.second(pair)).groups();
    List<List<String>> lines = new ArrayList<>();
    lines.add(new ArrayList<>(List.of(isOdds ? "" : "  for '" + classes.get(classIndex) + "'")));
    lines.get(0).addAll(across);
    for (int a = 0; a < down.size(); a++) {
      List<String> line = new ArrayList<>(List.of("  " + down.get(a)));
      for (int b = 0; b < across.size(); b++) {
        double other = isOdds ? pairs.term(pair, a, b, 0) : 0;
        line.add(signed(pairs.term(pair, a, b, classIndex) - other));
      }
      lines.add(line);
    }
    align(lines);
  }

  private List<String> line(String name, String rows, IntToDoubleFunction term) {
    List<String> line = new ArrayList<>(List.of(name, rows));
    if (isOdds) {
      line.add(signed(term.applyAsDouble(1) - term.applyAsDouble(0)));
    } else {
      IntStream.range(0, classes.size()).forEach(c -> line.add(signed(term.applyAsDouble(c))));
    }
    return line;
  }

  private String signed(double value) {
    String shown = String.format(Locale.ROOT, "%+." + decimals + "f", value);
    return shown.matches(".[0.]+") ? shown.substring(1) : shown;
  }

  /** The first cell of each line stands to the left, and the others to the right. */
  private void align(List<List<String>> lines) {
    int[] widths = new int[lines.get(0).size()];
    for (List<String> line : lines) {
      for (int i = 0; line.size() > 1 && i < line.size(); i++) {
        widths[i] = Math.max(widths[i], line.get(i).length());
      }
    }
    for (List<String> line : lines) {
      text.append(line.get(0));
      int spare = widths[0] - line.get(0).length();
      for (int i = 1; i < line.size(); i++) {
        text.append(" ".repeat(spare + 2 + widths[i] - line.get(i).length())).append(line.get(i));
        spare = 0;
      }
      text.append('\n');
    }
  }
}
