package wekahnb.drivers;

import java.awt.Component;
import java.awt.Container;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.Robot;
import java.awt.Toolkit;
import java.awt.Window;
import java.awt.datatransfer.StringSelection;
import java.awt.event.InputEvent;
import java.awt.event.KeyEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.swing.AbstractButton;
import javax.swing.JList;
import javax.swing.JPanel;
import javax.swing.JTabbedPane;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.JTree;
import javax.swing.SwingUtilities;
import weka.gui.PropertyPanel;

/**
 * For {@code tests/plugin}: an agent that works the Explorer with the mouse. It starts each
 * classifier and our evaluator, opens the first classifier's graph, and leaves the outputs and
 * screenshots in a folder.
 */
public final class ExplorerUser {
  private static final long PATIENCE_MILLIS = 120_000;
  private static final int LEFT = InputEvent.BUTTON1_DOWN_MASK;
  private static final String END = "Confusion Matrix.*";

  private final Robot robot;

  private ExplorerUser() throws Exception {
    robot = new Robot();
    robot.setAutoDelay(50);
  }

  /**
   * Takes the folder, then classifiers such as {@code bayes.PyHNB}, with commas between. In {@code
   * bayes.PyLearner:nb:tan}, the dialog's field that says {@code nb} is set to {@code tan}.
   */
  public static void premain(String arguments) {
    if (!System.getProperty("sun.java.command", "").contains("Explorer")) {
      return; // Java's options are first tried on their own
    }
    String[] words = arguments.split(",");
    String[] classifiers = Arrays.copyOfRange(words, 1, words.length);
    new Thread(() -> System.exit(visit(Path.of(words[0]), classifiers))).start();
  }

  private static int visit(Path folder, String[] classifiers) {
    try {
      new ExplorerUser().classify(folder, classifiers);
      return 0;
    } catch (Exception e) {
      e.printStackTrace();
      return 1;
    }
  }

  private void classify(Path folder, String[] classifiers) throws Exception {
    JTabbedPane tabs = find(JTabbedPane.class, pane -> pane.isEnabledAt(1));
    Window explorer = SwingUtilities.getWindowAncestor(tabs);
    SwingUtilities.invokeAndWait(() -> explorer.setBounds(0, 0, 1280, 960));
    click(tabs, () -> tabs.getBoundsAt(tabs.indexOfTab("Classify")), LEFT);
    for (String classifier : classifiers) {
      String[] words = classifier.split("[.:]", 4);
      String name = words[1];
      AbstractButton start = button("Start");
      JTree choices = choose(words[0], name);
      await(() -> choices.isShowing() ? null : true);
      if (words.length > 2) {
        edit(words[2], words[3], folder.resolve(name + "-dialog.png"));
      }
      await(() -> start.isEnabled() ? true : null);
      click(start);
      JTextArea output =
          find(JTextArea.class, area -> area.getText().matches("(?s).*\\." + name + "\\b.*" + END));
      button("Start");
      Files.writeString(folder.resolve(name + ".txt"), output.getText());
      photograph(explorer, folder.resolve(name + ".png"));
      int model = output.getText().indexOf("=== Classifier model");
      SwingUtilities.invokeAndWait(() -> output.setCaretPosition(model));
      photograph(explorer, folder.resolve(name + "-model.png"));
    }

    click(tabs, () -> tabs.getBoundsAt(tabs.indexOfTab("Select attributes")), LEFT);
    rankAttributes(explorer, folder);
    click(tabs, () -> tabs.getBoundsAt(tabs.indexOfTab("Classify")), LEFT);

    JList<?> results = find(JList.class, list -> list.getModel().getSize() == classifiers.length);
    click(results, () -> results.getCellBounds(0, 0), LEFT);
    click(results, () -> results.getCellBounds(0, 0), InputEvent.BUTTON3_DOWN_MASK);
    click(button("Visualize graph"));
    JPanel graph = find(JPanel.class, panel -> panel.getClass().getName().endsWith("GraphPanel"));
    photograph(SwingUtilities.getWindowAncestor(graph), folder.resolve("graph.png"));
  }

  private void rankAttributes(Window explorer, Path folder) throws Exception {
    JTree choices = choose("attributeSelection", "PyAttributeEval");
    click(button("Yes")); // Weka offers Ranker as the search
    await(() -> choices.isShowing() ? null : true);
    click(button("Start"));
    JTextArea output = find(JTextArea.class, area -> area.getText().contains("Selected attr"));
    Files.writeString(folder.resolve("PyAttributeEval.txt"), output.getText());
    photograph(explorer, folder.resolve("PyAttributeEval.png"));
  }

  private JTree choose(String group, String name) throws Exception {
    click(button("Choose"));
    JTree tree = find(JTree.class, any -> true);
    int groupRow = await(() -> rowOf(tree, group));
    SwingUtilities.invokeAndWait(() -> tree.expandRow(groupRow));
    int row = await(() -> rowOf(tree, name));
    SwingUtilities.invokeAndWait(() -> tree.scrollRowToVisible(row));
    click(tree, () -> tree.getRowBounds(row), LEFT);
    return tree;
  }

  private void edit(String old, String text, Path picture) throws Exception {
    click(find(PropertyPanel.class, any -> true));
    JTextField field = find(JTextField.class, each -> each.getText().equals(old));
    click(field);
    await(() -> field.isFocusOwner() ? true : null);
    Toolkit.getDefaultToolkit().getSystemClipboard().setContents(new StringSelection(text), null);
    robot.keyPress(KeyEvent.VK_CONTROL);
    for (int key : new int[] {KeyEvent.VK_A, KeyEvent.VK_V}) {
      robot.keyPress(key);
      robot.keyRelease(key);
    }
    robot.keyRelease(KeyEvent.VK_CONTROL);
    await(() -> field.getText().equals(text) ? true : null);
    photograph(SwingUtilities.getWindowAncestor(field), picture);
    click(button("OK"));
  }

  private static Integer rowOf(JTree tree, String name) {
    for (int row = 0; row < tree.getRowCount(); row++) {
      if (tree.getPathForRow(row).getLastPathComponent().toString().equals(name)) {
        return row;
      }
    }
    return null;
  }

  private void click(Component target) throws Exception {
    click(target, () -> new Rectangle(target.getSize()), LEFT);
  }

  private void click(Component target, Callable<Rectangle> part, int button) throws Exception {
    robot.waitForIdle();
    Rectangle area = await(part);
    Point corner = await(target::getLocationOnScreen);
    robot.mouseMove(corner.x + (int) area.getCenterX(), corner.y + (int) area.getCenterY());
    robot.mousePress(button);
    robot.mouseRelease(button);
    robot.waitForIdle();
  }

  private void photograph(Window window, Path file) throws IOException {
    robot.delay(1000);
    robot.waitForIdle();
    ImageIO.write(robot.createScreenCapture(window.getBounds()), "png", file.toFile());
  }

  private static AbstractButton button(String text) throws Exception {
    return find(AbstractButton.class, button -> text.equals(button.getText()));
  }

  private static <T extends Component> T find(Class<T> type, Predicate<T> wanted) throws Exception {
    return await(
        () ->
            Arrays.stream(Window.getWindows()).flatMap(ExplorerUser::withDescendants)
                .filter(part -> type.isInstance(part) && part.isShowing() && part.isEnabled())
                .map(type::cast).filter(wanted).findFirst().orElse(null));
  }

  private static Stream<Component> withDescendants(Component part) {
    Component[] children =
        part instanceof Container ? ((Container) part).getComponents() : new Component[0];
    return Stream.concat(
        Stream.of(part), Arrays.stream(children).flatMap(ExplorerUser::withDescendants));
  }

  /** Asks on Swing's thread until the answer is not null. */
  private static <T> T await(Callable<T> question) throws Exception {
    long deadline = System.currentTimeMillis() + PATIENCE_MILLIS;
    while (System.currentTimeMillis() < deadline) {
      FutureTask<T> answer = new FutureTask<>(question);
      SwingUtilities.invokeLater(answer);
      if (answer.get() != null) {
        return answer.get();
      }
      Thread.sleep(100);
    }
    throw new IllegalStateException("the Explorer never got there");
  }
}
