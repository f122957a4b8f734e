package weka.classifiers.bayes;

import java.util.Map;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;

/** Averaged one-dependence estimators. */
public final class PyAODE extends AbstractPyClassifier {
  private static final long serialVersionUID = 1L;

  private double minFrequency = 1;

  @Override
  String learner() {
    return "aode";
  }

  @Override
  Map<String, Object> learnerOptions() {
    return Map.of("min_frequency", minFrequency);
  }

  @Override
  String summary() {
    return "Averaged one-dependence estimators: the mean of the models in each of which one"
        + " attribute is the parent of all the others.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation paper = new TechnicalInformation(Type.ARTICLE);
    paper.setValue(Field.AUTHOR, "G. Webb and J. Boughton and Z. Wang");
    paper.setValue(Field.TITLE, "Not So Naive Bayes: Aggregating One-Dependence Estimators");
    paper.setValue(Field.JOURNAL, "Machine Learning");
    paper.setValue(Field.VOLUME, "58");
    paper.setValue(Field.PAGES, "5-24");
    paper.setValue(Field.YEAR, "2005");
    return paper;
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
