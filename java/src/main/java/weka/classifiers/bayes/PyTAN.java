package weka.classifiers.bayes;

import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;

/** Tree-augmented naive Bayes. */
public final class PyTAN extends AbstractPyNetwork {
  private static final long serialVersionUID = 1L;

  /** How counts become probabilities. */
  public enum Smoothing { LAPLACE, FRIEDMAN }

  private Smoothing smoothing = Smoothing.LAPLACE;

  @Override
  String learner() {
    return "tan";
  }

  @Override
  String summary() {
    return "Tree-augmented naive Bayes. Besides the class, each attribute depends on its parent"
        + " in the tree with the most conditional mutual information.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.tan();
  }

  @OptionMetadata(
      displayName = "smoothing",
      description = "LAPLACE adds one to each count; FRIEDMAN smooths towards the attribute's"
          + " overall frequencies (default LAPLACE).",
      commandLineParamName = "smoothing",
      commandLineParamSynopsis = "-smoothing <LAPLACE|FRIEDMAN>")
  public Smoothing getSmoothing() {
    return smoothing;
  }

  public void setSmoothing(Smoothing smoothing) {
    this.smoothing = smoothing;
  }

  public static void main(String[] args) {
    runClassifier(new PyTAN(), args);
  }
}
