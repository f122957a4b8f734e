package wekahnb.worker;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;

/** Drains a worker's standard error, which would block it once full, and keeps the last lines. */
final class ErrorTail {
  private static final int LINES = 4;
  private static final int WIDTH = 300;
  private static final long LAST_WORDS_MILLIS = 1000;

  private final Deque<String> lines = new ArrayDeque<>();
  private final Thread reader;

  ErrorTail(InputStream errors) {
    reader = new Thread(() -> drain(errors), "weka_hnb worker's errors");
    reader.setDaemon(true);
    reader.start();
  }

  synchronized void clear() {
    lines.clear();
  }

  /** What a worker that has ended said last, each line indented and ending in a line break. */
  String lastWords() throws InterruptedException {
    reader.join(LAST_WORDS_MILLIS);
    synchronized (this) {
      return String.join("", lines);
    }
  }

  private void drain(InputStream errors) {
    try (BufferedReader in =
        new BufferedReader(new InputStreamReader(errors, StandardCharsets.UTF_8))) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        keep(line);
      }
    } catch (IOException expected) {
      // Killing the worker closes the stream.
    }
  }

  private synchronized void keep(String line) {
    if (lines.size() == LINES) {
      lines.removeFirst();
    }
    lines.addLast("    " + line.substring(0, Math.min(line.length(), WIDTH)) + "\n");
  }
}
