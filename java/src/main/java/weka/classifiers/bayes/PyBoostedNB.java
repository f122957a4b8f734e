package weka.classifiers.bayes;

import java.util.Map;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;

/** Naive Bayes boosted by AdaBoost.M1. */
public final class PyBoostedNB extends AbstractPyClassifier {
  private static final long serialVersionUID = 1L;

  private int rounds = 10;

  @Override
  String learner() {
    return "boosted-nb";
  }

  @Override
  Map<String, Object> learnerOptions() {
    return Map.of("rounds", rounds);
  }

  @Override
  String summary() {
    return "Naive Bayes boosted by AdaBoost.M1. Each round gives more weight to the rows that"
        + " the last one got wrong, and the rounds then vote.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation paper = new TechnicalInformation(Type.INPROCEEDINGS);
    paper.setValue(Field.AUTHOR, "Y. Freund and R. E. Schapire");
    paper.setValue(Field.TITLE, "Experiments with a New Boosting Algorithm");
    paper.setValue(Field.BOOKTITLE, "Thirteenth International Conference on Machine Learning");
    paper.setValue(Field.PAGES, "148-156");
    paper.setValue(Field.YEAR, "1996");
    return paper;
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
