package weka.classifiers.bayes;

import weka.core.TechnicalInformation;

/** Hidden naive Bayes, tuned on the training rows. */
public final class PyTunedHNB extends AbstractPyNetwork {
  private static final long serialVersionUID = 1L;

  @Override
  String learner() {
    return "tuned-hnb";
  }

  @Override
  String summary() {
    return "Hidden naive Bayes whose terms are smoothed and weighted to fit the training rows,"
        + " for better rankings and probabilities. It extends the paper's model, which is PyHNB.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.hnb();
  }

  public static void main(String[] args) {
    runClassifier(new PyTunedHNB(), args);
  }
}
