package wekahnb.worker;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Properties;
import weka.core.WekaException;
import weka.core.WekaPackageManager;

/** The Python that runs the worker. Only the user's own set-up names it, never a model. */
final class Interpreter {
  static final String VARIABLE = "WEKA_HNB_PYTHON";
  private static final String INSTALL = "run \"python -m weka_hnb plugin install\"";

  private final List<String> command;
  private final String origin;
  private final String remedy;

  Interpreter(List<String> command, String origin, String remedy) {
    this.command = command;
    this.origin = origin;
    this.remedy = remedy;
  }

  static Interpreter current() throws WekaException {
    File record = new File(WekaPackageManager.PROPERTIES_DIR, "weka_hnb.props");
    return choose(System.getenv(VARIABLE), record);
  }

  static Interpreter choose(String override, File record) throws WekaException {
    if (override != null && !override.isBlank()) {
      String remedy = "Set " + VARIABLE + " to a Python that has weka_hnb, or unset it.";
      return python(override, "named by " + VARIABLE, remedy);
    }
    String remedy = "With a Python that has weka_hnb, " + INSTALL + ".";
    String recorded = recordedIn(record);
    if (!recorded.isBlank()) {
      return python(recorded, "recorded in " + record, remedy);
    }
    String usual = File.separatorChar == '\\' ? "python" : "python3";
    return python(usual, "from the PATH, since none is recorded", remedy);
  }

  List<String> command() {
    return command;
  }

  String remedy() {
    return remedy;
  }

  @Override
  public String toString() {
    return "\"" + command.get(0) + "\" (" + origin + ")";
  }

  private static Interpreter python(String path, String origin, String remedy) {
    // -P keeps files in Weka's working folder from being imported.
    return new Interpreter(List.of(path, "-P", "-m", "weka_hnb.plugin.worker"), origin, remedy);
  }

  private static String recordedIn(File record) throws WekaException {
    Properties properties = new Properties();
    if (record.exists()) {
      try (Reader in = new InputStreamReader(new FileInputStream(record), StandardCharsets.UTF_8)) {
        properties.load(in);
      } catch (IOException | IllegalArgumentException e) {
        throw new WekaException(record + " cannot be read.\nTo write it anew, " + INSTALL + ".", e);
      }
    }
    return properties.getProperty("python", "");
  }
}
