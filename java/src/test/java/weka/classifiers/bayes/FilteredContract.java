package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.api.Test;
import weka.classifiers.meta.FilteredClassifier;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.MultiFilter;
import weka.filters.unsupervised.attribute.Discretize;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/** What also holds for the classifiers whose bins and modes can be those of Weka's filters. */
abstract class FilteredContract extends ClassifierContract {
  @Override
  String sharedFlags() {
    return "-binning quantile -B 4 -missing skip -max-table-mb 9 ";
  }

  @Test
  void equalsItselfBehindWekasFilters() throws Exception {
    MultiFilter filters = new MultiFilter();
    filters.setFilters(new Filter[] {new ReplaceMissingValues(), new Discretize()});
    FilteredClassifier filtered = new FilteredClassifier();
    filtered.setFilter(filters);
    filtered.setClassifier(create());
    AbstractPyBase alone = create();
    alone.setOptions(new String[] {"-binning", "equal-width"});
    Instances data = Samples.mixed();
    Instances train = new Instances(data, 0, 100);
    assertArrayEquals(
        Samples.predictions(Samples.trained(filtered, train), data),
        Samples.predictions(Samples.trained(alone, train), data),
        1e-12);
  }
}
