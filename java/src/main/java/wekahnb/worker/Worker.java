package wekahnb.worker;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import weka.core.WekaException;
import wekahnb.tree.Tree;
import wekahnb.tree.TreeCodec;

/** One Python process, which answers one request at a time. After any exception, kill it. */
final class Worker {
  static final int PROTOCOL = 4;
  private static final byte[] GREETING = "weka_hnb protocol\0".getBytes(StandardCharsets.US_ASCII);
  private static final long POLL_MILLIS = 500;

  private final Interpreter interpreter;
  private final Process process;
  private final DataOutputStream requests;
  private final DataInputStream replies;
  private final ErrorTail errors;

  Worker(Interpreter interpreter) throws WekaException {
    this.interpreter = interpreter;
    ProcessBuilder builder = new ProcessBuilder(interpreter.command());
    builder.environment().put("PYTHONIOENCODING", "utf-8");
    try {
      process = builder.start();
    } catch (IOException e) {
      String reason = (e.getCause() == null ? e : e.getCause()).getMessage();
      throw new WekaException(
          "Python " + interpreter + " cannot be run: " + reason + ".\n" + interpreter.remedy(), e);
    }
    requests = new DataOutputStream(process.getOutputStream());
    replies = new DataInputStream(process.getInputStream());
    errors = new ErrorTail(process.getErrorStream());
  }

  void awaitGreeting(Duration patience) throws WekaException, InterruptedException {
    String python = "Python " + interpreter;
    int protocol;
    try {
      protocol = inBackground(this::readGreeting).get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      String late = " did not answer within " + patience.toSeconds() + " seconds.\n";
      throw new WekaException(python + late + interpreter.remedy(), e);
    } catch (ExecutionException e) {
      throw new WekaException(
          python + " could not load weka_hnb" + ending() + interpreter.remedy(), e.getCause());
    }
    if (protocol != PROTOCOL) {
      throw new WekaException(
          "The weka_hnb in " + python + " speaks protocol " + protocol
              + ", but this plugin speaks " + PROTOCOL + ".\nWith that Python, run"
              + " \"python -m weka_hnb plugin install\", then restart Weka.");
    }
  }

  Tree ask(Tree request) throws WekaException, InterruptedException {
    errors.clear();
    Future<Tree> reply = inBackground(() -> exchange(request));
    try {
      return whileAlive(reply);
    } catch (ExecutionException | TimeoutException e) {
      if (e.getCause() instanceof OutOfMemoryError) {
        throw new WekaException(
            "The model does not fit in Java's memory.\nStart Weka with a larger -Xmx,"
                + " or remove the attributes with the most values.", e.getCause());
      }
      throw new WekaException(
          "The Python worker died during the fit" + ending()
              + "The next fit starts a new one. If memory ran out, use fewer rows or attributes.",
          e);
    }
  }

  boolean canServe(Interpreter wanted) {
    return process.isAlive() && interpreter.command().equals(wanted.command());
  }

  void kill() {
    // A launcher, such as a virtual environment's on Windows, runs the real Python as its child.
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    // Unlike the process itself, its handle does not wait for a write that is under way.
    process.toHandle().destroyForcibly();
  }

  /** Skips whatever Python printed while it started, and returns the worker's protocol. */
  private int readGreeting() throws IOException {
    byte[] latest = new byte[GREETING.length];
    while (!Arrays.equals(latest, GREETING)) {
      System.arraycopy(latest, 1, latest, 0, latest.length - 1);
      latest[latest.length - 1] = replies.readByte();
    }
    return replies.readInt();
  }

  private Tree exchange(Tree request) throws IOException {
    TreeCodec.write(requests, request);
    requests.flush();
    return TreeCodec.read(replies);
  }

  /** A dead worker's pipe stays open if a child of it lives on, so watch the process too. */
  private Tree whileAlive(Future<Tree> reply)
      throws ExecutionException, InterruptedException, TimeoutException {
    while (true) {
      try {
        return reply.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException e) {
        if (!process.isAlive()) {
          throw e;
        }
      }
    }
  }

  /** The rest of a sentence about a failure: how the process ended, and its last words. */
  private String ending() throws InterruptedException {
    boolean ended = process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS);
    String how = ended ? "exit status " + process.exitValue() : "its answer was unreadable";
    kill();
    return " (" + how + ").\n" + errors.lastWords();
  }

  /** Pipes ignore the interrupt that the Stop button sends, but waiting for a future does not. */
  private static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task, "weka_hnb worker's pipes");
    thread.setDaemon(true);
    thread.start();
    return task;
  }
}
