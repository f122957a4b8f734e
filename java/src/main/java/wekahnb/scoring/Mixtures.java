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
    double[] mixed = new double[scores.length];
    for (int i = 0; i < codes.length; i++) {
      if (codes[i] != Fitted.GAP) {
        mix(codes, i, mixed);
        for (int c = 0; c < scores.length; c++) {
          scores[c] += exponents[i] * Math.log(mixed[c]);
        }
      }
    }
  }

  private void mix(int[] codes, int child, double[] mixed) {
    Arrays.fill(mixed, 0);
    double share = 0;
    for (int parent = 0; parent < codes.length; parent++) {
      if (parent != child && codes[parent] != Fitted.GAP) {
        share += weights[child * codes.length + parent];
        int first = layout.pair(codes, child, parent) * mixed.length;
        for (int c = 0; c < mixed.length; c++) {
          mixed[c] += weighted[first + c];
        }
      }
    }
    if (share > 0) {
      for (int c = 0; c < mixed.length; c++) {
        mixed[c] = Math.max(mixed[c] / share, LEAST_MIXTURE);
      }
    } else {
      System.arraycopy(alone, layout.single(codes, child) * mixed.length, mixed, 0, mixed.length);
    }
  }
}
