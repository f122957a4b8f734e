package weka.classifiers.bayes;

import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import javax.swing.JFileChooser;
import weka.core.OptionMetadata;
import weka.gui.FilePropertyMetadata;
import wekahnb.tree.Tree;

/** A learner that its user wrote in Python. Only training imports it. */
public final class PyLearner extends AbstractPyBase {
  private static final long serialVersionUID = 1L;

  private String learner = "nb";
  private File folder = new File("");

  @Override
  String summary() {
    return "A learner of your own, written in Python on weka_hnb.extend. It bins numbers and treats"
        + " missing values as its options say. Every fit reads its module anew.";
  }

  @OptionMetadata(
      displayName = "learner",
      description = "The learner as a study names it: module.Class, or with options"
          + " module.Class:key=value,key=value. weka_hnb's own names work too, such as waode,"
          + " a2de, wanbia, cfw and skdb (default nb).",
      commandLineParamName = "L",
      commandLineParamSynopsis = "-L <module.Class>")
  public String getLearner() {
    return learner;
  }

  public void setLearner(String learner) {
    this.learner = learner;
  }

  @FilePropertyMetadata(fileChooserDialogType = JFileChooser.OPEN_DIALOG, directoriesOnly = true)
  @OptionMetadata(
      displayName = "folder",
      description = "The folder that holds the module (by default it is installed, or in Weka's"
          + " working folder).",
      commandLineParamName = "folder",
      commandLineParamSynopsis = "-folder <path>")
  public File getFolder() {
    return folder;
  }

  public void setFolder(File folder) {
    this.folder = folder;
  }

  @Override
  String learnerText() {
    return learner;
  }

  @Override
  Tree extras() {
    return new Tree().with("folder", folder.getPath());
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    writeWithModel(out);
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    readWithModel(in);
  }

  public static void main(String[] args) {
    runClassifier(new PyLearner(), args);
  }
}
