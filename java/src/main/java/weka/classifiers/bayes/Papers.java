package weka.classifiers.bayes;

import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;

/** The papers that the classifiers cite. */
final class Papers {
  private Papers() {}

  static TechnicalInformation aode() {
    return article(
        "G. Webb and J. Boughton and Z. Wang", 2005,
        "Not So Naive Bayes: Aggregating One-Dependence Estimators", 58, "5-24");
  }

  static TechnicalInformation boosting() {
    TechnicalInformation paper =
        talk(
            "Y. Freund and R. E. Schapire", 1996, "Experiments with a New Boosting Algorithm",
            "Thirteenth International Conference on Machine Learning");
    paper.setValue(Field.PAGES, "148-156");
    return paper;
  }

  static TechnicalInformation hnb() {
    return talk(
        "H. Zhang and L. Jiang and J. Su", 2005, "Augmenting Naive Bayes for Ranking",
        "International Conference on Machine Learning");
  }

  static TechnicalInformation kdb() {
    return talk(
        "M. Sahami", 1996, "Learning Limited Dependence Bayesian Classifiers",
        "Second International Conference on Knowledge Discovery and Data Mining");
  }

  static TechnicalInformation nbtree() {
    return talk(
        "R. Kohavi", 1996,
        "Scaling Up the Accuracy of Naive-Bayes Classifiers: a Decision-Tree Hybrid",
        "Second International Conference on Knowledge Discovery and Data Mining");
  }

  static TechnicalInformation sbc() {
    return talk(
        "P. Langley and S. Sage", 1994, "Induction of Selective Bayesian Classifiers",
        "Tenth Conference on Uncertainty in Artificial Intelligence");
  }

  static TechnicalInformation tan() {
    return article(
        "N. Friedman and D. Geiger and M. Goldszmidt", 1997, "Bayesian Network Classifiers", 29,
        "131-163");
  }

  private static TechnicalInformation talk(String authors, int year, String title, String meeting) {
    TechnicalInformation paper = paper(Type.INPROCEEDINGS, authors, year, title);
    paper.setValue(Field.BOOKTITLE, meeting);
    return paper;
  }

  private static TechnicalInformation article(
      String authors, int year, String title, int volume, String pages) {
    TechnicalInformation paper = paper(Type.ARTICLE, authors, year, title);
    paper.setValue(Field.JOURNAL, "Machine Learning");
    paper.setValue(Field.VOLUME, String.valueOf(volume));
    paper.setValue(Field.PAGES, pages);
    return paper;
  }

  private static TechnicalInformation paper(Type type, String authors, int year, String title) {
    TechnicalInformation paper = new TechnicalInformation(type);
    paper.setValue(Field.AUTHOR, authors);
    paper.setValue(Field.YEAR, String.valueOf(year));
    paper.setValue(Field.TITLE, title);
    return paper;
  }
}
