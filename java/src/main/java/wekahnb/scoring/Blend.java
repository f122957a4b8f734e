package wekahnb.scoring;

import java.util.Arrays;
import wekahnb.tree.Tree;

/** A class's score is the weighted sum of its scores in the members. */
final class Blend implements Form {
  private final Product[] members;
  private final double[] weights;

  Blend(Tree blend) {
    members = blend.list("members", Tree.class).stream().map(Product::new).toArray(Product[]::new);
    weights = blend.doubles("weights");
  }

  @Override
  public double[] logScores(int[] codes) {
    double[][] byMember =
        Arrays.stream(members).map(member -> member.logScores(codes)).toArray(double[][]::new);
    double[] scores = new double[members[0].numClasses()];
    for (int c = 0; c < scores.length; c++) {
      double best = Double.NEGATIVE_INFINITY;
      for (double[] own : byMember) {
        best = Math.max(best, own[c]);
      }
      double sum = 0;
      for (int m = 0; m < members.length; m++) {
        sum += weights[m] * Math.exp(byMember[m][c] - best);
      }
      scores[c] = best + Math.log(sum);
    }
    return scores;
  }
}
