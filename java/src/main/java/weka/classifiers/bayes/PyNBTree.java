package weka.classifiers.bayes;

import weka.core.TechnicalInformation;

/** A decision tree with naive Bayes at its leaves. */
public final class PyNBTree extends AbstractPyClassifier {
  private static final long serialVersionUID = 1L;

  @Override
  String learner() {
    return "nbtree";
  }

  @Override
  String summary() {
    return "A decision tree with naive Bayes at its leaves. A node is split if cross-validation"
        + " says that its children would err clearly less.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.nbtree();
  }

  public static void main(String[] args) {
    runClassifier(new PyNBTree(), args);
  }
}
