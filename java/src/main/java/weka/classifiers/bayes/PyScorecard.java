package weka.classifiers.bayes;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Locale;
import weka.core.OptionMetadata;
import wekahnb.options.ByAttribute;
import wekahnb.tree.Tree;

/** A table for each attribute and for some pairs, fitted together. */
public final class PyScorecard extends AbstractPyBase {
  private static final long serialVersionUID = 1L;
  private static final int AUTOMATIC = -1;
  private static final int BASE_SCORE = 600;
  private static final double POINTS_TO_DOUBLE = 20;

  /** How a gap or an unseen label is scored. */
  public enum Unknown { NEUTRAL, WORST }

  private int pairs = AUTOMATIC;
  private String monotone = "";
  private String cuts = "";
  private String special = "";
  private String missing = "";
  private Unknown unknown = Unknown.NEUTRAL;
  private String weightsAre = "";
  private int lines;
  private String positive = "";
  private String higherIs = "";
  private String settings = "";
  private int baseScore = BASE_SCORE;
  private double baseOdds = 1;
  private double pointsToDouble = POINTS_TO_DOUBLE;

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
      description = "Attributes with which the positive class may only grow likelier (1)"
          + " or less likely (-1), as in debt=1;income=-1; or auto (default none).",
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

  @OptionMetadata(
      displayName = "special",
      description = "Numbers that are codes, as in bureau=9998,9999. Each gets a band of its own,"
          + " outside the order (default none).",
      commandLineParamName = "special",
      commandLineParamSynopsis = "-special <name=number,number;name=number>")
  public String getSpecial() {
    return special;
  }

  public void setSpecial(String special) {
    this.special = special;
  }

  @OptionMetadata(
      displayName = "missing",
      description = "The data's own markers for a gap, as in -999;unknown (default none).",
      commandLineParamName = "missing",
      commandLineParamSynopsis = "-missing <text;text>")
  public String getMissing() {
    return missing;
  }

  public void setMissing(String missing) {
    this.missing = missing;
  }

  @OptionMetadata(
      displayName = "unknown",
      description = "WORST scores a gap or an unseen label as the value that makes"
          + " the positive class likeliest (default NEUTRAL).",
      commandLineParamName = "unknown",
      commandLineParamSynopsis = "-unknown <NEUTRAL|WORST>")
  public Unknown getUnknown() {
    return unknown;
  }

  public void setUnknown(Unknown unknown) {
    this.unknown = unknown;
  }

  @OptionMetadata(
      displayName = "weightsAre",
      description = "counts, if weights and equal rows count cases; sampling, if they add no"
          + " evidence (default: judged from the rows).",
      commandLineParamName = "weights-are",
      commandLineParamSynopsis = "-weights-are <counts|sampling>")
  public String getWeightsAre() {
    return weightsAre;
  }

  public void setWeightsAre(String weightsAre) {
    this.weightsAre = weightsAre;
  }

  @OptionMetadata(
      displayName = "lines",
      description = "Make a card of whole points with at most so many lines; 0 gives the full"
          + " scorecard (default 0).",
      commandLineParamName = "lines",
      commandLineParamSynopsis = "-lines <number>")
  public int getLines() {
    return lines;
  }

  public void setLines(int lines) {
    this.lines = lines;
  }

  @OptionMetadata(
      displayName = "settings",
      description = "A file of choices under which to fit a card (default none).",
      commandLineParamName = "settings",
      commandLineParamSynopsis = "-settings <file>")
  public String getSettings() {
    return settings;
  }

  public void setSettings(String settings) {
    this.settings = settings;
  }

  @OptionMetadata(
      displayName = "baseScore",
      description = "The points of a card at the base odds (default 600).",
      commandLineParamName = "base-score",
      commandLineParamSynopsis = "-base-score <number>")
  public int getBaseScore() {
    return baseScore;
  }

  public void setBaseScore(int baseScore) {
    this.baseScore = baseScore;
  }

  @OptionMetadata(
      displayName = "baseOdds",
      description = "The odds of the positive class at the base score (default 1).",
      commandLineParamName = "base-odds",
      commandLineParamSynopsis = "-base-odds <number>")
  public double getBaseOdds() {
    return baseOdds;
  }

  public void setBaseOdds(double baseOdds) {
    this.baseOdds = baseOdds;
  }

  @OptionMetadata(
      displayName = "pointsToDouble",
      description = "The points of a card that double the odds (default 20).",
      commandLineParamName = "points-to-double",
      commandLineParamSynopsis = "-points-to-double <number>")
  public double getPointsToDouble() {
    return pointsToDouble;
  }

  public void setPointsToDouble(double pointsToDouble) {
    this.pointsToDouble = pointsToDouble;
  }

  @OptionMetadata(
      displayName = "positive",
      description = "The bad outcome, of which monotone, baseOdds, unknown and a card's points"
          + " speak (default: the last class).",
      commandLineParamName = "positive",
      commandLineParamSynopsis = "-positive <class>")
  public String getPositive() {
    return positive;
  }

  public void setPositive(String positive) {
    this.positive = positive;
  }

  @OptionMetadata(
      displayName = "higherIs",
      description = "riskier, if a card's points rise with the positive class; safer, if they fall"
          + " (default riskier).",
      commandLineParamName = "higher-is",
      commandLineParamSynopsis = "-higher-is <riskier|safer>")
  public String getHigherIs() {
    return higherIs;
  }

  public void setHigherIs(String higherIs) {
    this.higherIs = higherIs;
  }

  @Override
  String learnerText() throws Exception {
    String directions =
        "auto".equals(monotone.strip()) ? "auto" : ByAttribute.oneNumber("monotone", monotone);
    return "scorecard:pairs=" + (pairs == AUTOMATIC ? "None" : pairs)
        + ",monotone=" + directions
        + ",cuts=" + ByAttribute.numbers("cuts", cuts)
        + ",special=" + ByAttribute.numbers("special", special)
        + ",missing=" + ByAttribute.texts(missing)
        + ",weights_are=" + ByAttribute.text(weightsAre)
        + ",lines=" + (lines == 0 ? "None" : lines)
        + ",settings=" + ByAttribute.text(settings)
        + ",base_score=" + baseScore
        + ",base_odds=" + baseOdds
        + ",points_to_double=" + pointsToDouble
        + ",positive=" + ByAttribute.text(positive)
        + (higherIs.isBlank() ? "" : ",higher_is=" + ByAttribute.text(higherIs));
  }

  @Override
  Tree extras() {
    return new Tree().with("unknown", unknown.name().toLowerCase(Locale.ROOT));
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    writeWithModel(out);
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    readWithModel(in);
    if (positive == null) {
      positive = "";
      higherIs = "";
    }
    if (unknown == null) {
      unknown = Unknown.NEUTRAL;
    }
    if (special == null) { // saved before there were these options
      special = "";
      missing = "";
      weightsAre = "";
      settings = "";
      baseScore = BASE_SCORE;
      baseOdds = 1;
      pointsToDouble = POINTS_TO_DOUBLE;
    }
  }

  public static void main(String[] args) {
    runClassifier(new PyScorecard(), args);
  }
}
