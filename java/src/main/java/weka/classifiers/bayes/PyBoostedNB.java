package weka.classifiers.bayes;

import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;

/** Naive Bayes boosted by AdaBoost.M1. */
public final class PyBoostedNB extends AbstractPyClassifier {
  private static final long serialVersionUID = 1L;

  private int rounds = 10;

  @Override
  String learner() {
    return "boosted-nb";
  }

  @Override
  String summary() {
    return "Naive Bayes boosted by AdaBoost.M1. Each round gives more weight to the rows that"
        + " the last one got wrong, and the rounds then vote.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.boosting();
  }

  @OptionMetadata(
      displayName = "rounds",
      description = "The most rounds of boosting (default 10).",
      commandLineParamName = "I",
      commandLineParamSynopsis = "-I <number>")
  public int getRounds() {
    return rounds;
  }

  public void setRounds(int rounds) {
    this.rounds = rounds;
  }

  public static void main(String[] args) {
    runClassifier(new PyBoostedNB(), args);
  }
}
