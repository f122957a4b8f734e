package weka.classifiers.bayes;

import java.util.Map;
import weka.core.Drawable;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;
import weka.core.WekaException;

/** Hidden naive Bayes. */
public final class PyHNB extends AbstractPyClassifier implements Drawable {
  private static final long serialVersionUID = 1L;

  /** How counts become probabilities. */
  public enum Smoothing { LAPLACE, WEKA }

  private Smoothing smoothing = Smoothing.LAPLACE;

  @Override
  String learner() {
    return "hnb";
  }

  @Override
  Map<String, Object> learnerOptions() {
    return Map.of("smoothing", smoothing);
  }

  @Override
  String summary() {
    return "Hidden naive Bayes. Each attribute has a hidden parent that mixes all the other"
        + " attributes, weighted by their conditional mutual information with it.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation paper = new TechnicalInformation(Type.INPROCEEDINGS);
    paper.setValue(Field.AUTHOR, "H. Zhang and L. Jiang and J. Su");
    paper.setValue(Field.TITLE, "Augmenting Naive Bayes for Ranking");
    paper.setValue(Field.BOOKTITLE, "International Conference on Machine Learning");
    paper.setValue(Field.YEAR, "2005");
    return paper;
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

  @Override
  public int graphType() {
    return Drawable.BayesNet;
  }

  @Override
  public String graph() throws WekaException {
    return model().graph();
  }

  public static void main(String[] args) {
    runClassifier(new PyHNB(), args);
  }
}
