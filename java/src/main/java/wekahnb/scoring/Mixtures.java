package wekahnb.scoring;

import java.util.Arrays;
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
    Arrays.fill(mixed, 0);
    int q = 0;
    // Four parents at a time, so that each sum is stored less often.
    for (; q + 4 <= known; q += 4) {
      addFour(cells[q], cells[q + 1], cells[q + 2], cells[q + 3], mixed);
    }
    for (; q < known; q++) {
      int cell = cells[q];
      for (int c = 0; c < mixed.length; c++) {
        mixed[c] += weighted[cell + c];
      }
    }
    double scale = 1 / share;
    for (int c = 0; c < mixed.length; c++) {
      mixed[c] = Math.max(mixed[c] * scale, LEAST_MIXTURE);
    }
  }

  private void addFour(int p, int q, int r, int s, double[] sums) {
    for (int c = 0; c < sums.length; c++) {
      sums[c] += weighted[p + c] + weighted[q + c] + weighted[r + c] + weighted[s + c];
    }
  }
}
