package wekahnb.worker;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import weka.core.WekaException;
import wekahnb.tree.Tree;

/** Faults, in real workers that a few lines of Python have made to misbehave. */
class WorkerPoolTest {
  private static final String PYTHON = System.getenv(Interpreter.VARIABLE);
  private static final String REMEDY = "Try this.";

  private final WorkerPool pool = new WorkerPool(1, Duration.ofMinutes(2));

  @TempDir Path folder;

  @AfterEach
  void endWorkers() {
    pool.killAll();
  }

  @Test
  void missingInterpreter() throws Exception {
    String absent = folder.resolve("no python").toString();
    assertFails(Interpreter.choose(absent, null), absent, "cannot be run", "Set WEKA_HNB_PYTHON");
  }

  @Test
  void missingPackage() {
    // Without its site folder and its environment, Python has only the standard library.
    List<String> bare = List.of(PYTHON, "-I", "-S", "-m", "weka_hnb.plugin.worker");
    assertFails(new Interpreter(bare, "bare", REMEDY), "No module named 'weka_hnb'", REMEDY);
  }

  @Test
  void otherProtocol() {
    assertFails(worker("wire.PROTOCOL = 99"), "speaks protocol 99", "plugin install");
  }

  @Test
  void programThatNeverAnswers() {
    WorkerPool impatient = new WorkerPool(1, Duration.ofSeconds(1));
    Interpreter silent = worker("time.sleep(600)");
    Exception fault = assertThrows(WekaException.class, () -> impatient.fit(silent, request()));
    assertTrue(fault.getMessage().contains("did not answer"), fault.getMessage());
  }

  @Test
  void workerServesFitAfterFitUntilItIsKilled() throws Exception {
    Interpreter usual = worker("");
    assertFits(usual);
    ProcessHandle first = lastFitter();
    assertThrows(WekaException.class, () -> pool.fit(usual, request().with("learner", "nil")));
    assertFits(usual);
    assertEquals(first, lastFitter());
    first.destroyForcibly();
    first.onExit().get();
    assertFits(usual);
    assertNotEquals(first, lastFitter());
  }

  @Test
  void deathInFitIsExplainedAndNextFitWorks() throws Exception {
    Interpreter diesOnce = worker("first_fit = lambda: 1 / 0");
    assertFails(diesOnce, "died during the fit (exit status 1)", "ZeroDivisionError");
    assertFits(diesOnce);
  }

  @Test
  void strayPrintsAreHarmless() throws Exception {
    assertFits(
        worker(
            "print('weka_hnb is starting', flush=True); print('still buffered')",
            "first_fit = lambda: (print('x' * 10**6), os.write(1, b'T'), sys.stdin.read())"));
  }

  @Test
  void stopEndsTheFitAndItsWorker() throws Exception {
    Interpreter slowOnce = worker("first_fit = lambda: time.sleep(600)");
    FutureTask<Tree> fit = new FutureTask<>(() -> pool.fit(slowOnce, request()));
    Thread thread = new Thread(fit);
    thread.start();
    ProcessHandle busy = lastFitter();
    thread.interrupt();
    Throwable stopped = assertThrows(ExecutionException.class, fit::get).getCause();
    assertEquals(InterruptedException.class, stopped.getClass());
    busy.onExit().get();
    assertFits(slowOnce);
  }

  /** A worker that runs {@code lines} as it starts, and notes its process number at each fit. */
  private Interpreter worker(String... lines) {
    String script =
        String.join(
            "\n",
            "import os, pathlib, sys, time",
            "from weka_hnb.plugin import fitting, wire, worker",
            "first_fit = lambda: None",
            String.join("\n", lines),
            "def answer(request):",
            "    note = pathlib.Path(sys.argv[1])",
            "    first = not note.exists()",
            "    note.write_text(str(os.getpid()))",
            "    if first: first_fit()",
            "    return fitting.answer(request)",
            "worker.answer = answer",
            "worker.main()");
    return new Interpreter(List.of(PYTHON, "-c", script, note().toString()), "scripted", REMEDY);
  }

  private Path note() {
    return folder.resolve("process");
  }

  private ProcessHandle lastFitter() throws Exception {
    while (note().toFile().length() == 0) {
      Thread.sleep(20);
    }
    return ProcessHandle.of(Long.parseLong(Files.readString(note()))).orElseThrow();
  }

  private static Tree request() {
    return new Tree()
        .with("learner", "nb")
        .with("options", new Tree().with("decimals", new int[] {2}))
        .with("columns", List.of(column("a", 0, 1), column("c", 0, 0)))
        .with("weights", new double[] {1, 1});
  }

  private static Tree column(String name, int... values) {
    return new Tree()
        .with("name", name)
        .with("index", new int[] {0})
        .with("kind", "nominal")
        .with("labels", List.of("x", "y"))
        .with("values", values);
  }

  private void assertFits(Interpreter interpreter) throws Exception {
    Tree fitted = pool.fit(interpreter, request()).tree("model").tree("fitted");
    double[] logPrior = fitted.tree("form").doubles("log_prior");
    assertArrayEquals(new double[] {Math.log(0.75), Math.log(0.25)}, logPrior, 1e-12);
  }

  private void assertFails(Interpreter interpreter, String... parts) {
    Exception fault = assertThrows(WekaException.class, () -> pool.fit(interpreter, request()));
    for (String part : parts) {
      assertTrue(fault.getMessage().contains(part), fault.getMessage());
    }
  }
}
