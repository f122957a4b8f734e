package weka.classifiers.bayes;

import weka.core.Drawable;
import weka.core.WekaException;

/** A classifier whose parents or hidden parents the Explorer's "Visualize graph" can show. */
public abstract class AbstractPyNetwork extends AbstractPyClassifier implements Drawable {
  private static final long serialVersionUID = 1L;

  AbstractPyNetwork() {}

  @Override
  public int graphType() {
    return Drawable.BayesNet;
  }

  @Override
  public String graph() throws WekaException {
    return model().graph();
  }
}
