package wekahnb.scoring;

import wekahnb.tree.Tree;

/** Tables for some pairs of attributes, over coarse groups of their values. */
public final class Pairs implements Part {
  private final Layout layout;
  private final int[] groups;
  private final int[] groupCounts;
  private final int[] members;
  private final double[] logValues;
  private final int[] starts;

  public Pairs(Tree pairs) {
    int[] sizes = pairs.ints("sizes");
    layout = new Layout(sizes);
    groups = pairs.ints("groups");
    members = pairs.ints("members");
    logValues = pairs.doubles("log_values");
    groupCounts = new int[sizes.length];
    int value = 0;
    for (int i = 0; i < sizes.length; i++) {
      for (int end = value + sizes[i]; value < end; value++) {
        groupCounts[i] = Math.max(groupCounts[i], groups[value] + 1);
      }
    }
    starts = new int[size() + 1];
    for (int pair = 0; pair < size(); pair++) {
      starts[pair + 1] = starts[pair] + groupCounts[first(pair)] * groupCounts[second(pair)];
    }
  }

  public int size() {
    return members.length / 2;
  }

  public int first(int pair) {
    return members[2 * pair];
  }

  public int second(int pair) {
    return members[2 * pair + 1];
  }

  /** One pair's log term for one class, given a group of each of its attributes. */
  public double term(int pair, int firstGroup, int secondGroup, int classIndex) {
    int classes = logValues.length / starts[size()];
    return logValues[cell(pair, firstGroup, secondGroup) * classes + classIndex];
  }

  @Override
  public void addTerms(int[] codes, double[] scores) {
    for (int pair = 0; pair < size(); pair++) {
      if (codes[first(pair)] != Fitted.GAP && codes[second(pair)] != Fitted.GAP) {
        int firstGroup = groups[layout.single(codes, first(pair))];
        int secondGroup = groups[layout.single(codes, second(pair))];
        int at = cell(pair, firstGroup, secondGroup) * scores.length;
        for (int c = 0; c < scores.length; c++) {
          scores[c] += logValues[at + c];
        }
      }
    }
  }

  private int cell(int pair, int firstGroup, int secondGroup) {
    return starts[pair] + firstGroup * groupCounts[second(pair)] + secondGroup;
  }
}
