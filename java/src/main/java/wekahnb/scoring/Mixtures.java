package wekahnb.scoring;

import wekahnb.tree.Tree;

/** For each attribute, a weighted mixture of its tables with one parent. */
final class Mixtures implements Part {
  private static final double LEAST_MIXTURE = 1e-300;

  private final Layout layout;
  private final double[] weights;
  private final double[] weighted;
  private final double[] alone;
  private final double[] exponents;

  Mixtures(Tree mixtures) {
    layout = new Layout(mixtures.ints("sizes"));
    weights = mixtures.doubles("weights");
    weighted = mixtures.doubles("weighted");
    alone = mixtures.doubles("alone");
    exponents = mixtures.doubles("exponents");
  }

  @Override
  public void addTerms(int[] codes, double[] scores) {
    int[] cells = new int[codes.length];
    double[] mixed = new double[scores.length];
    LogProducts plain = new LogProducts(scores.length);
    for (int i = 0; i < codes.length; i++) {
      if (codes[i] == Fitted.GAP) {
        continue;
      }
      mix(codes, i, cells, mixed);
      if (exponents[i] == 1) {
        plain.multiply(mixed, 0);
      } else {
        for (int c = 0; c < scores.length; c++) {
          scores[c] += exponents[i] * Math.log(mixed[c]);
        }
      }
    }
    for (int c = 0; c < scores.length; c++) {
      scores[c] += plain.log(c);
    }
  }

  /** Writes the child's mixture for each class to {@code mixed}; {@code cells} is scratch space. */
  private void mix(int[] codes, int child, int[] cells, double[] mixed) {
    int known = 0;
    double share = 0;
    for (int parent = 0; parent < codes.length; parent++) {
      if (parent != child && codes[parent] != Fitted.GAP) {
        share += weights[child * codes.length + parent];
        cells[known++] = layout.pair(codes, child, parent) * mixed.length;
      }
    }
    if (share <= 0) {
      System.arraycopy(alone, layout.single(codes, child) * mixed.length, mixed, 0, mixed.length);
      return;
    }
    // Two classes at a time stay in registers. Past the last class, the second repeats it.
    for (int first = 0; first < mixed.length; first += 2) {
      int second = Math.min(first + 1, mixed.length - 1);
      double firstSum = 0;
      double secondSum = 0;
      for (int q = 0; q < known; q++) {
        firstSum += weighted[cells[q] + first];
        secondSum += weighted[cells[q] + second];
      }
      mixed[first] = Math.max(firstSum / share, LEAST_MIXTURE);
      mixed[second] = Math.max(secondSum / share, LEAST_MIXTURE);
    }
  }
}
