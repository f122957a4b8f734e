import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Discretize;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/**
 * Prints the seconds that a classifier of Weka 3.6.14 spends fitting and predicting on the ranking
 * paper's folds, with nothing of ours in the process. Its arguments are the class and ARFF files.
 */
public final class PlainLoop {
  private static final int RUNS = 10;
  private static final int FOLDS = 10;
  private static final List<String> IDENTIFIERS =
      List.of("Hospital Number", "Instance_name", "animal");

  private PlainLoop() {}

  public static void main(String[] args) throws Exception {
    long spent = 0;
    for (String file : List.of(args).subList(1, args.length)) {
      Instances all = filtered(Path.of(file));
      for (int run = 1; run <= RUNS; run++) {
        Instances rows = new Instances(all);
        rows.randomize(new Random(run));
        rows.stratify(FOLDS);
        for (int fold = 0; fold < FOLDS; fold++) {
          spent += nanoseconds(args[0], rows.trainCV(FOLDS, fold), rows.testCV(FOLDS, fold));
        }
      }
    }
    System.out.println(spent / 1e9);
  }

  private static Instances filtered(Path file) throws Exception {
    Instances rows;
    try (BufferedReader lines = Files.newBufferedReader(file, ISO_8859_1)) {
      rows = new Instances(lines);
    }
    for (String name : IDENTIFIERS) {
      if (rows.attribute(name) != null) {
        rows.deleteAttributeAt(rows.attribute(name).index());
      }
    }
    rows.setClassIndex(rows.numAttributes() - 1);
    for (Filter filter : List.of(new ReplaceMissingValues(), new Discretize())) {
      filter.setInputFormat(rows);
      rows = Filter.useFilter(rows, filter);
    }
    return rows;
  }

  private static long nanoseconds(String name, Instances train, Instances test) throws Exception {
    Classifier classifier = Classifier.forName(name, null);
    long began = System.nanoTime();
    classifier.buildClassifier(train);
    for (int row = 0; row < test.numInstances(); row++) {
      classifier.distributionForInstance(test.instance(row));
    }
    return System.nanoTime() - began;
  }
}
