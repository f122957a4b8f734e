package wekahnb.worker;

import java.time.Duration;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import weka.core.WekaException;
import wekahnb.options.Refusal;
import wekahnb.tree.Tree;

/** Workers that wait between fits. Fits that run at the same time each get their own. */
public final class WorkerPool {
  /** What the Explorer shows after Stop. */
  public static final String STOPPED = "The fit was stopped.";

  private static final WorkerPool SHARED =
      new WorkerPool(Runtime.getRuntime().availableProcessors(), Duration.ofSeconds(60));

  static {
    // Workers also end when their input closes, which covers a Weka that is killed outright.
    Runtime.getRuntime().addShutdownHook(new Thread(SHARED::killAll));
  }

  private final Set<Worker> started = ConcurrentHashMap.newKeySet();
  private final Deque<Worker> idle = new ConcurrentLinkedDeque<>();
  private final Semaphore turns;
  private final Duration startPatience;

  WorkerPool(int mostWorkers, Duration startPatience) {
    this.turns = new Semaphore(mostWorkers, true);
    this.startPatience = startPatience;
  }

  /** Has the user's Python fit a learner, and returns its reply. */
  public static Tree fit(Tree request) throws WekaException, InterruptedException {
    return SHARED.fit(Interpreter.current(), request);
  }

  Tree fit(Interpreter interpreter, Tree request) throws WekaException, InterruptedException {
    Tree reply;
    try {
      reply = askInTurn(interpreter, request);
    } catch (InterruptedException e) {
      throw new InterruptedException(STOPPED);
    }
    if (reply.has("error")) {
      throw new Refusal(reply.text("error"));
    }
    return reply;
  }

  void killAll() {
    started.forEach(this::discard);
  }

  private Tree askInTurn(Interpreter interpreter, Tree request)
      throws WekaException, InterruptedException {
    turns.acquire();
    Worker busy = null;
    // A finally block, since Stop in Weka 3.8 also throws ThreadDeath.
    try {
      busy = takeIdle(interpreter);
      if (busy == null) {
        busy = new Worker(interpreter);
        started.add(busy);
        busy.awaitGreeting(startPatience);
      }
      Tree reply = busy.ask(request);
      idle.push(busy);
      busy = null;
      return reply;
    } finally {
      turns.release();
      if (busy != null) {
        discard(busy);
      }
    }
  }

  private Worker takeIdle(Interpreter interpreter) {
    Worker worker = idle.poll();
    while (worker != null && !worker.canServe(interpreter)) {
      discard(worker);
      worker = idle.poll();
    }
    return worker;
  }

  private void discard(Worker worker) {
    worker.kill();
    started.remove(worker);
  }
}
