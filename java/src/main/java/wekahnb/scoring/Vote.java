package wekahnb.scoring;

import weka.core.Utils;
import wekahnb.tree.Tree;

/** A class's log score is the sum of the votes of the members that predict it. */
final class Vote implements Form {
  // Log scores this close differ by rounding alone, and the first class takes the vote.
  private static final double TIE = 1e-10;

  private final Product[] members;
  private final double[] votes;

  Vote(Tree vote) {
    members = vote.list("members", Tree.class).stream().map(Product::new).toArray(Product[]::new);
    votes = vote.doubles("votes");
  }

  @Override
  public double[] logScores(int[] codes) {
    double[] scores = new double[members[0].numClasses()];
    for (int m = 0; m < members.length; m++) {
      scores[firstBest(members[m].logScores(codes))] += votes[m];
    }
    return scores;
  }

  private static int firstBest(double[] scores) {
    double enough = scores[Utils.maxIndex(scores)] - TIE;
    int best = 0;
    while (scores[best] < enough) {
      best++;
    }
    return best;
  }
}
