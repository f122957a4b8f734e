package weka.classifiers.bayes;

import java.util.Map;
import weka.core.Drawable;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;
import weka.core.WekaException;

/** Tree-augmented naive Bayes. */
public final class PyTAN extends AbstractPyClassifier implements Drawable {
  private static final long serialVersionUID = 1L;

  /** How counts become probabilities. */
  public enum Smoothing { LAPLACE, FRIEDMAN }

  private Smoothing smoothing = Smoothing.LAPLACE;

  @Override
  String learner() {
    return "tan";
  }

  @Override
  Map<String, Object> learnerOptions() {
    return Map.of("smoothing", smoothing);
  }

  @Override
  String summary() {
    return "Tree-augmented naive Bayes. Besides the class, each attribute depends on its parent"
        + " in the tree with the most conditional mutual information.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation paper = new TechnicalInformation(Type.ARTICLE);
    paper.setValue(Field.AUTHOR, "N. Friedman and D. Geiger and M. Goldszmidt");
    paper.setValue(Field.TITLE, "Bayesian Network Classifiers");
    paper.setValue(Field.JOURNAL, "Machine Learning");
    paper.setValue(Field.VOLUME, "29");
    paper.setValue(Field.PAGES, "131-163");
    paper.setValue(Field.YEAR, "1997");
    return paper;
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

  @Override
  public int graphType() {
    return Drawable.BayesNet;
  }

  @Override
  public String graph() throws WekaException {
    return model().graph();
  }

  public static void main(String[] args) {
    runClassifier(new PyTAN(), args);
  }
}
