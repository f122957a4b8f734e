package weka.classifiers.bayes;

import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;

/** The selective Bayesian classifier. */
public final class PySBC extends AbstractPyClassifier {
  private static final long serialVersionUID = 1L;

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
    TechnicalInformation paper = new TechnicalInformation(Type.INPROCEEDINGS);
    paper.setValue(Field.AUTHOR, "P. Langley and S. Sage");
    paper.setValue(Field.TITLE, "Induction of Selective Bayesian Classifiers");
    paper.setValue(Field.BOOKTITLE, "Tenth Conference on Uncertainty in Artificial Intelligence");
    paper.setValue(Field.YEAR, "1994");
    return paper;
  }

  public static void main(String[] args) {
    runClassifier(new PySBC(), args);
  }
}
