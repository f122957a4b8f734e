package weka.classifiers.bayes;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformationHandler;
import wekahnb.options.Flags;
import wekahnb.options.Refusal;

/** A relative of naive Bayes. A subclass names its learner and adds that learner's options. */
public abstract class AbstractPyClassifier extends AbstractPyBase
    implements TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;
  private static final int MOST_BINS = 1000;

  /** What a missing value means. */
  public enum Missing { IMPUTE, SKIP }

  /** How numbers and dates are cut into bins. */
  public enum Binning { AUTO, EQUAL_WIDTH, MDL, QUANTILE }

  private Binning binning = Binning.AUTO;
  private int bins;
  private Missing missing = Missing.IMPUTE;
  private int maxTableMb = 1024;

  AbstractPyClassifier() {}

  /** The learner's name in {@code weka_hnb.registry}. */
  abstract String learner();

  @OptionMetadata(
      displayName = "binning",
      description = "AUTO cuts numbers where the class changes, and at the quintiles. EQUAL_WIDTH"
          + " and MDL are Weka's Discretize filters (default AUTO).",
      commandLineParamName = "binning",
      commandLineParamSynopsis = "-binning <AUTO|EQUAL_WIDTH|MDL|QUANTILE>")
  public Binning getBinning() {
    // Earlier saved models have no such field. Their number of bins asks for equal widths.
    return binning == null ? Binning.AUTO : binning;
  }

  public void setBinning(Binning binning) {
    this.binning = binning;
  }

  @Flags.ZeroIsUnset
  @OptionMetadata(
      displayName = "bins",
      description = "The number of QUANTILE bins, or else of bins of equal width. 0 leaves it to"
          + " the binning, and those two then take 10 (default 0).",
      commandLineParamName = "B",
      commandLineParamSynopsis = "-B <number>")
  public int getBins() {
    return bins;
  }

  public void setBins(int bins) {
    this.bins = bins;
  }

  @OptionMetadata(
      displayName = "missing",
      description = "IMPUTE fills in the training mode or mean; with SKIP,"
          + " a missing value gives no evidence (default IMPUTE).",
      commandLineParamName = "missing",
      commandLineParamSynopsis = "-missing <IMPUTE|SKIP>")
  public Missing getMissing() {
    return missing;
  }

  public void setMissing(Missing missing) {
    this.missing = missing;
  }

  @OptionMetadata(
      displayName = "maxTableMb",
      description = "Refuse data whose counts would take more megabytes than this (default 1024).",
      commandLineParamName = "max-table-mb",
      commandLineParamSynopsis = "-max-table-mb <number>")
  public int getMaxTableMb() {
    return maxTableMb;
  }

  public void setMaxTableMb(int maxTableMb) {
    this.maxTableMb = maxTableMb;
  }

  @Override
  String learnerText() throws Exception {
    // Not in the setter, which the dialog calls on every keystroke.
    if (bins != 0 && (bins < 2 || bins > MOST_BINS)) {
      throw new Refusal("bins must be from 2 to " + MOST_BINS + ", not " + bins + ".");
    }
    return learner() + ":" + Flags.forPython(this, AbstractPyBase.class);
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    writeWithModel(out);
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    readWithModel(in);
  }
}
