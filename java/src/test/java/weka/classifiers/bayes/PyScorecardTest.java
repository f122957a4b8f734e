package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.WekaException;

class PyScorecardTest extends ClassifierContract {
  private static final String NUMBER = " +([+-]?[\\d.]+)";

  @Override
  PyScorecard create() {
    return new PyScorecard();
  }

  @Override
  String ownFlags() {
    return "-pairs 0 -cuts size=0.5,1.5";
  }

  @Test
  void showsItsCardWhole() throws Exception {
    PyScorecard card = new PyScorecard();
    card.setOptions(weka.core.Utils.splitOptions("-lines 9 -base-score 500"));
    String shown = Samples.trained(card, Samples.mixed()).toString();
    Samples.assertContains(shown, "Add up the start");
    assertEquals(9, shown.lines().filter(line -> line.matches(".*\\d\\.\\d% .*")).count(), shown);
  }

  @Test
  void higherIsSaferTurnsThePointsAndNotTheProbabilities() throws Exception {
    PyScorecard riskier = trained("-lines 9 -positive bad");
    PyScorecard safer = trained("-lines 9 -positive bad -higher-is safer");
    assertEquals(risk(riskier, 3), risk(safer, 3), 1e-9);
    assertEquals(-gapPoints(riskier), gapPoints(safer));
    assertTrue(gapPoints(safer) < 0, safer.toString());
  }

  @Test
  void itsTextAddsUpToTheLogOdds() throws Exception {
    PyScorecard model = trained("-pairs 1 -cuts \"debt; a=b=2\" -num-decimal-places 9");
    String text = model.toString();
    Samples.assertContains(text, "the log odds of 'bad'");
    double sum =
        entry(text, "Start") + entry(text, "  rent +\\d+") + entry(text, "  north +\\d+")
            + entry(text, "  missing +\\d+")
            // The pair's table is the same from either side: rent and north come second or first.
            + entry(text, "\\(across\\)\n +(?:north +south\n.*\n  rent|own +rent\n  north +\\S+)");
    double[] chances = model.distributionForInstance(row(1, 0, Utils.missingValue()));
    assertEquals(Math.log(chances[1] / chances[0]), sum, 1e-7, text);
  }

  @Test
  void noPairsGivesClassicScorecard() throws Exception {
    assertFalse(trained("-pairs 0").toString().contains("(across)"));
  }

  @Test
  void gapsAreEvidenceAndFarNumbersScoreAsTheNearestEnd() throws Exception {
    PyScorecard model = trained("-pairs 0");
    assertTrue(risk(model, Utils.missingValue()) > risk(model, 0.1) + 0.2);
    assertEquals(risk(model, 4), risk(model, 1e300));
  }

  @Test
  void monotoneHoldsEvenAgainstTheData() throws Exception {
    PyScorecard model = trained("-monotone \"debt; a=b=-1\"");
    for (double debt = 0; debt < 4; debt += 0.05) {
      assertTrue(risk(model, debt + 0.05) <= risk(model, debt) + 1e-12);
    }
  }

  @Test
  void labelsThatTrainingNeverSawScoreAlike() throws Exception {
    PyScorecard model = trained("");
    double[] undeclared = model.distributionForInstance(row(7, 0, 1));
    assertArrayEquals(undeclared, model.distributionForInstance(row(2, 0, 1)));
    assertArrayEquals(undeclared, model.distributionForInstance(row(Utils.missingValue(), 0, 1)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-unknown worst", "-unknown worst -lines 9"})
  void blankIsNoBetterThanAnyAnswerIfUnknownIsWorst(String flags) throws Exception {
    PyScorecard model = trained(flags + " -pairs 0");
    double own = model.distributionForInstance(row(0, 0, 1))[1];
    double rent = model.distributionForInstance(row(1, 0, 1))[1];
    double blank = model.distributionForInstance(row(Utils.missingValue(), 0, 1))[1];
    assertEquals(Math.max(own, rent), blank, 1e-12);
    Samples.assertContains(model.toString(), "scored as its attribute's worst");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-cuts home | -cuts must be name=number,number;name=number, not 'home'",
        "-monotone home=up | -monotone must be name=number;name=number, not 'home=up'",
        "-cuts a=1;a=2 | names 'a' twice",
        "-cuts hom=1 | 'hom'",
        "-pairs -2 | pairs must be",
      })
  void badOptionsAreRefused(String flags, String message) {
    Samples.assertContains(
        assertThrows(WekaException.class, () -> trained(flags)).getMessage(), message);
  }

  private static int gapPoints(PyScorecard card) {
    Matcher found = Pattern.compile("missing +([+-]?\\d+)").matcher(card.toString());
    assertTrue(found.find(), card.toString());
    return Integer.parseInt(found.group(1));
  }

  private static double entry(String text, String before) {
    Matcher found = Pattern.compile(before + NUMBER).matcher(text);
    assertTrue(found.find(), before + " in " + text);
    return Double.parseDouble(found.group(1));
  }

  private static double risk(PyScorecard model, double debt) throws WekaException {
    return model.distributionForInstance(row(0, 0, debt))[1];
  }

  private static Instance row(double home, double region, double debt) {
    return new DenseInstance(1, new double[] {home, region, debt, Utils.missingValue()});
  }

  /** Risk grows with debt, is high where that is unknown, and turns on home and region jointly. */
  private static PyScorecard trained(String flags) throws Exception {
    Instances loans =
        Samples.arff(
            "@attribute home {own,rent,unused}", "@attribute region {north,south}",
            "@attribute 'debt; a=b' numeric", "@attribute outcome {good,bad}", "@data");
    Random random = new Random(1);
    while (loans.size() < 1000) {
      Instance loan = row(random.nextInt(2), random.nextInt(2), 4 * random.nextDouble());
      double score = (loan.value(0) == loan.value(1) ? -3 : 0) + loan.value(2) / 2;
      if (random.nextInt(8) == 0) {
        loan.setMissing(2);
        score += 3;
      }
      loan.setValue(3, score + random.nextGaussian() > 0 ? 1 : 0);
      loans.add(loan);
    }
    PyScorecard model = new PyScorecard();
    model.setOptions(Utils.splitOptions(flags));
    return Samples.trained(model, loans);
  }
}
