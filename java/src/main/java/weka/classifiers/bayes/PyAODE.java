package weka.classifiers.bayes;

import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;

/** Averaged one-dependence estimators. */
public final class PyAODE extends AbstractPyClassifier {
  private static final long serialVersionUID = 1L;

  private double minFrequency = 1;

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

  public static void main(String[] args) {
    runClassifier(new PyAODE(), args);
  }
}
