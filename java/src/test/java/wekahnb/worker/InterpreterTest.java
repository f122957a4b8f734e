package wekahnb.worker;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import weka.core.WekaException;

class InterpreterTest {
  @TempDir Path folder;

  @Test
  void variableOverridesTheRecord() throws Exception {
    File record = record("python=C:\\\\Users\\\\Ren\\u00e9e M\\\\python.exe");
    assertEquals("other", Interpreter.choose("other", record).command().get(0));
    for (String unset : new String[] {null, ""}) {
      String chosen = Interpreter.choose(unset, record).command().get(0);
      assertEquals("C:\\Users\\Renée M\\python.exe", chosen);
    }
  }

  @Test
  void withNoRecordThePathDecides() throws Exception {
    Interpreter chosen = Interpreter.choose(null, folder.resolve("absent").toFile());
    assertTrue(chosen.command().get(0).matches("python3?"));
  }

  @Test
  void unreadableRecordNamesTheRemedy() throws Exception {
    File record = record("python=C:\\users");
    Exception fault = assertThrows(WekaException.class, () -> Interpreter.choose(null, record));
    assertTrue(fault.getMessage().contains("plugin install"));
  }

  private File record(String text) throws IOException {
    return Files.writeString(folder.resolve("weka_hnb.props"), text).toFile();
  }
}
