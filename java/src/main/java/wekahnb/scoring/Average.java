package wekahnb.scoring;

import java.util.Arrays;
import wekahnb.tree.Tree;

/** The mean of members in each of which one attribute is the parent of all the others. */
final class Average implements Form {
  private final Layout layout;
  private final double[] joint;
  private final double[] conditional;
  private final Product fallback;
  private final int classes;

  Average(Tree average) {
    layout = new Layout(average.ints("sizes"));
    joint = average.doubles("joint");
    conditional = average.doubles("conditional");
    fallback = new Product(average.tree("fallback"));
    classes = fallback.numClasses();
  }

  @Override
  public double[] logScores(int[] codes) {
    double[] scores = new double[classes];
    Arrays.fill(scores, Double.NEGATIVE_INFINITY);
    int members = 0;
    for (int parent = 0; parent < codes.length; parent++) {
      if (codes[parent] != Fitted.GAP && joint[layout.single(codes, parent) * classes] > 0) {
        addMember(codes, parent, scores);
        members++;
      }
    }
    if (members == 0) {
      return fallback.logScores(codes);
    }
    for (int c = 0; c < classes; c++) {
      scores[c] -= Math.log(members);
    }
    return scores;
  }

  private void addMember(int[] codes, int parent, double[] scores) {
    LogProducts member = new LogProducts(classes);
    member.multiply(joint, layout.single(codes, parent) * classes);
    for (int child = 0; child < codes.length; child++) {
      if (child != parent && codes[child] != Fitted.GAP) {
        member.multiply(conditional, layout.pair(codes, child, parent) * classes);
      }
    }
    for (int c = 0; c < classes; c++) {
      scores[c] = logOfSum(scores[c], member.log(c));
    }
  }

  private static double logOfSum(double logA, double logB) {
    double larger = Math.max(logA, logB);
    return larger + Math.log1p(Math.exp(Math.min(logA, logB) - larger));
  }
}
