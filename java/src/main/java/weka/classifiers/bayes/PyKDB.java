package weka.classifiers.bayes;

import java.util.Map;
import weka.core.Drawable;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;
import weka.core.WekaException;

/** The k-dependence Bayesian classifier. */
public final class PyKDB extends AbstractPyClassifier implements Drawable {
  private static final long serialVersionUID = 1L;

  private int maxParents = 2;

  @Override
  String learner() {
    return "kdb";
  }

  @Override
  Map<String, Object> learnerOptions() {
    return Map.of("k", maxParents);
  }

  @Override
  String summary() {
    return "The k-dependence Bayesian classifier. Besides the class, each attribute depends on"
        + " up to k of the attributes that say more about the class than it does.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation paper = new TechnicalInformation(Type.INPROCEEDINGS);
    paper.setValue(Field.AUTHOR, "M. Sahami");
    paper.setValue(Field.TITLE, "Learning Limited Dependence Bayesian Classifiers");
    paper.setValue(
        Field.BOOKTITLE, "Second International Conference on Knowledge Discovery and Data Mining");
    paper.setValue(Field.YEAR, "1996");
    return paper;
  }

  @OptionMetadata(
      displayName = "maxParents",
      description = "The most parents that an attribute has, besides the class (default 2).",
      commandLineParamName = "K",
      commandLineParamSynopsis = "-K <number>")
  public int getMaxParents() {
    return maxParents;
  }

  public void setMaxParents(int maxParents) {
    this.maxParents = maxParents;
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
    runClassifier(new PyKDB(), args);
  }
}
