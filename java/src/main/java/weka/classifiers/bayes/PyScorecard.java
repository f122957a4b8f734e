package weka.classifiers.bayes;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import weka.core.Instances;
import weka.core.OptionMetadata;
import wekahnb.model.Model;
import wekahnb.model.Training;
import wekahnb.options.ByAttribute;

/** A table for each attribute and for some pairs, fitted together. */
public final class PyScorecard extends AbstractPyBase {
  private static final long serialVersionUID = 1L;
  private static final int AUTOMATIC = -1;

  private int pairs = AUTOMATIC;
  private String monotone = "";
  private String cuts = "";

  @Override
  String summary() {
    return "A scorecard: the log odds are a constant, plus an entry from a table for each attribute"
        + " and for some pairs of them. It bins numbers for itself, and takes a missing value as"
        + " evidence, so give it the data as they are.";
  }

  @OptionMetadata(
      displayName = "pairs",
      description = "The most tables for pairs of attributes. 0 gives a classic scorecard, and -1"
          + " leaves it to the learner (default -1).",
      commandLineParamName = "pairs",
      commandLineParamSynopsis = "-pairs <number>")
  public int getPairs() {
    return pairs;
  }

  public void setPairs(int pairs) {
    this.pairs = pairs;
  }

  @OptionMetadata(
      displayName = "monotone",
      description = "Attributes with which the second of two classes may only grow likelier (1)"
          + " or less likely (-1), as in debt=1;income=-1 (default none).",
      commandLineParamName = "monotone",
      commandLineParamSynopsis = "-monotone <name=1;name=-1>")
  public String getMonotone() {
    return monotone;
  }

  public void setMonotone(String monotone) {
    this.monotone = monotone;
  }

  @OptionMetadata(
      displayName = "cuts",
      description = "Your own cut points for some numeric attributes, as in age=25,65;debt=0.4. A"
          + " value equal to a cut point falls in the lower bin (default none).",
      commandLineParamName = "cuts",
      commandLineParamSynopsis = "-cuts <name=number,number;name=number>")
  public String getCuts() {
    return cuts;
  }

  public void setCuts(String cuts) {
    this.cuts = cuts;
  }

  @Override
  Model train(Instances data) throws Exception {
    String learner =
        "scorecard:pairs=" + (pairs == AUTOMATIC ? "None" : pairs)
            + ",monotone=" + ByAttribute.oneNumber("monotone", monotone)
            + ",cuts=" + ByAttribute.numbers("cuts", cuts);
    return Training.onRaw(learner, "", data);
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    writeWithModel(out);
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    readWithModel(in);
  }

  public static void main(String[] args) {
    runClassifier(new PyScorecard(), args);
  }
}
