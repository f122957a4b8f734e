package wekahnb.scoring;

import weka.core.Utils;
import wekahnb.tree.Tree;

/** A fitted learner, as {@code weka_hnb.scoring.packing} describes it. Threads may share it. */
public final class Fitted {
  /** The code of a missing value. */
  public static final int GAP = -1;

  private final int[] fill;
  private final Form form;

  public Fitted(Tree fitted) {
    fill = fitted.ints("fill");
    form = Form.of(fitted.tree("form"));
  }

  public double[] probabilities(int[] codes) {
    int[] filled = new int[codes.length];
    for (int i = 0; i < codes.length; i++) {
      filled[i] = codes[i] == GAP ? fill[i] : codes[i];
    }
    return Utils.logs2probs(form.logScores(filled));
  }
}
