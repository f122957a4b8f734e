package weka.classifiers.bayes;

import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;

/** Hidden naive Bayes. */
public final class PyHNB extends AbstractPyNetwork {
  private static final long serialVersionUID = 1L;

  /** How counts become probabilities. */
  public enum Smoothing { LAPLACE, WEKA }

  /** Where the weights of the hidden parents come from. */
  public enum Weights { INFORMATION, LEARNED }

  private Smoothing smoothing = Smoothing.LAPLACE;
  private Weights weights = Weights.INFORMATION;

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

  @OptionMetadata(
      displayName = "weights",
      description = "INFORMATION gives the paper's weights of the hidden parents; LEARNED fits them"
          + " by conditional likelihood (default INFORMATION).",
      commandLineParamName = "weights",
      commandLineParamSynopsis = "-weights <INFORMATION|LEARNED>")
  public Weights getWeights() {
    return weights == null ? Weights.INFORMATION : weights; // earlier formats have no such field
  }

  public void setWeights(Weights weights) {
    this.weights = weights;
  }

  public static void main(String[] args) {
    runClassifier(new PyHNB(), args);
  }
}
