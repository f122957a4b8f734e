package weka.classifiers.bayes;

import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;

/** Hidden naive Bayes. */
public final class PyHNB extends AbstractPyNetwork {
  private static final long serialVersionUID = 1L;

  /** How counts become probabilities. */
  public enum Smoothing { LAPLACE, WEKA }

  private Smoothing smoothing = Smoothing.LAPLACE;

  @Override
  String learner() {
    return "hnb";
  }

  @Override
  String summary() {
    return "Hidden naive Bayes. Each attribute has a hidden parent that mixes all the other"
        + " attributes, weighted by their conditional mutual information with it.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.hnb();
  }

  @OptionMetadata(
      displayName = "smoothing",
      description = "LAPLACE is the paper's model; WEKA gives the probabilities of Weka's own HNB"
          + " (default LAPLACE).",
      commandLineParamName = "smoothing",
      commandLineParamSynopsis = "-smoothing <LAPLACE|WEKA>")
  public Smoothing getSmoothing() {
    return smoothing;
  }

  public void setSmoothing(Smoothing smoothing) {
    this.smoothing = smoothing;
  }

  public static void main(String[] args) {
    runClassifier(new PyHNB(), args);
  }
}
