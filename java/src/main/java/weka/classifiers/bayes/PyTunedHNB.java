package weka.classifiers.bayes;

import weka.core.Drawable;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;
import weka.core.WekaException;

/** Hidden naive Bayes, tuned on the training rows. */
public final class PyTunedHNB extends AbstractPyClassifier implements Drawable {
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
    TechnicalInformation paper = new TechnicalInformation(Type.INPROCEEDINGS);
    paper.setValue(Field.AUTHOR, "H. Zhang and L. Jiang and J. Su");
    paper.setValue(Field.TITLE, "Augmenting Naive Bayes for Ranking");
    paper.setValue(Field.BOOKTITLE, "International Conference on Machine Learning");
    paper.setValue(Field.YEAR, "2005");
    return paper;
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
    runClassifier(new PyTunedHNB(), args);
  }
}
