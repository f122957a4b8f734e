package weka.classifiers.bayes;

import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;

/** Averaged one-dependence estimators. */
public final class PyAODE extends AbstractPyClassifier {
  private static final long serialVersionUID = 1L;

  /** How counts become probabilities. */
  public enum Smoothing { LAPLACE, M_ESTIMATE }

  private double minFrequency = 1;
  private Smoothing smoothing = Smoothing.LAPLACE;

  @Override
  String learner() {
    return "aode";
  }

  @Override
  String summary() {
    return "Averaged one-dependence estimators: the mean of the models in each of which one"
        + " attribute is the parent of all the others.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.aode();
  }

  @OptionMetadata(
      displayName = "minFrequency",
      description = "The weight of training rows that a value needs to serve as a parent (default"
          + " 1).",
      commandLineParamName = "F",
      commandLineParamSynopsis = "-F <number>")
  public double getMinFrequency() {
    return minFrequency;
  }

  public void setMinFrequency(double minFrequency) {
    this.minFrequency = minFrequency;
  }

  @OptionMetadata(
      displayName = "smoothing",
      description = "LAPLACE adds 1 to each count; M_ESTIMATE shares 1 among the values (default"
          + " LAPLACE).",
      commandLineParamName = "smoothing",
      commandLineParamSynopsis = "-smoothing <LAPLACE|M_ESTIMATE>")
  public Smoothing getSmoothing() {
    return smoothing == null ? Smoothing.LAPLACE : smoothing; // earlier saved models lack it
  }

  public void setSmoothing(Smoothing smoothing) {
    this.smoothing = smoothing;
  }

  public static void main(String[] args) {
    runClassifier(new PyAODE(), args);
  }
}
