package wekahnb.drivers;

import java.util.Arrays;
import java.util.Random;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.WekaPackageManager;
import weka.core.converters.ConverterUtils.DataSource;

/** For {@code tests/plugin}: the installed classifiers' probabilities on the folds of run 1. */
public final class CrossValidation {
  private static final int FOLDS = 10;

  private CrossValidation() {}

  /** Takes a data file, then classifiers with their flags. Prints: classifier, row, numbers. */
  public static void main(String[] args) throws Exception {
    WekaPackageManager.loadPackages(false, true, false);
    Instances data = DataSource.read(args[0]);
    data.setClassIndex(data.numAttributes() - 1);
    Instances numbered = new Instances(data);
    for (int row = 0; row < data.size(); row++) {
      // Folds do not depend on weights, so a copy's weights can carry the rows' numbers.
      numbered.get(row).setWeight(row);
    }
    for (int place = 1; place < args.length; place++) {
      String[] words = Utils.splitOptions(args[place]);
      String[] flags = Arrays.copyOfRange(words, 1, words.length);
      Classifier classifier = AbstractClassifier.forName(words[0], flags);
      crossValidate(place - 1, classifier, data, new Instances(numbered));
    }
  }

  private static void crossValidate(
      int label, Classifier classifier, Instances data, Instances numbered) throws Exception {
    Random random = new Random(1);
    numbered.randomize(random);
    numbered.stratify(FOLDS);
    for (int fold = 0; fold < FOLDS; fold++) {
      Instances train = numbered.trainCV(FOLDS, fold, random);
      train.forEach(row -> row.setWeight(data.get((int) row.weight()).weight()));
      classifier.buildClassifier(train);
      for (Instance row : numbered.testCV(FOLDS, fold)) {
        String probabilities = Utils.arrayToString(classifier.distributionForInstance(row));
        System.out.println(label + "," + (int) row.weight() + "," + probabilities);
      }
    }
  }
}
