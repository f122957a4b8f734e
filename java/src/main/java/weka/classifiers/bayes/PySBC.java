package weka.classifiers.bayes;

import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;

/** The selective Bayesian classifier. */
public final class PySBC extends AbstractPyClassifier {
  private static final long serialVersionUID = 1L;

  /** When the search for attributes ends. */
  public enum Stop { NO_BETTER, WORSE }

  private Stop stop = Stop.NO_BETTER;

  @Override
  String learner() {
    return "sbc";
  }

  @Override
  String summary() {
    return "The selective Bayesian classifier: naive Bayes on a subset of the attributes, which"
        + " grows for as long as accuracy on the training rows improves.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.sbc();
  }

  @OptionMetadata(
      displayName = "stop",
      description = "NO_BETTER stops unless an attribute raises the accuracy; WORSE, Langley and"
          + " Sage's rule, goes on for as long as it does not fall (default NO_BETTER).",
      commandLineParamName = "stop",
      commandLineParamSynopsis = "-stop <NO_BETTER|WORSE>")
  public Stop getStop() {
    return stop == null ? Stop.NO_BETTER : stop; // a model of format 1 has no such field
  }

  public void setStop(Stop stop) {
    this.stop = stop;
  }

  public static void main(String[] args) {
    runClassifier(new PySBC(), args);
  }
}
