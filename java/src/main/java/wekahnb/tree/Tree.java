package wekahnb.tree;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Named values. Each is a string, an {@code int[]}, a {@code double[]}, a tree or a list. */
public final class Tree {
  private final Map<String, Object> values = new LinkedHashMap<>();

  /** Adds a value and returns this tree. */
  public Tree with(String key, Object value) {
    values.put(key, value);
    return this;
  }

  public boolean has(String key) {
    return values.containsKey(key);
  }

  public String text(String key) {
    return get(key, String.class);
  }

  public int[] ints(String key) {
    return get(key, int[].class);
  }

  public double[] doubles(String key) {
    return get(key, double[].class);
  }

  public Tree tree(String key) {
    return get(key, Tree.class);
  }

  public <T> List<T> list(String key, Class<T> type) {
    List<?> items = get(key, List.class);
    return items.stream().map(type::cast).collect(Collectors.toList());
  }

  Map<String, Object> values() {
    return values;
  }

  private <T> T get(String key, Class<T> type) {
    Object value = values.get(key);
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException("'" + key + "' is absent or of the wrong type");
    }
    return type.cast(value);
  }
}
