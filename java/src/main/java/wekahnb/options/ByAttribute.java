package wekahnb.options;

import java.math.BigDecimal;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import weka.core.WekaException;

/** From {@code age=25,65;debt=0.4}, which every shell can quote, to the JSON that Python takes. */
public final class ByAttribute {
  // The name is as short as it can be, but may itself hold = and ;.
  private static final Pattern ENTRY = Pattern.compile("\\G(.+?)=([^=;]*)(;\\s*|$)");

  private ByAttribute() {}

  public static String oneNumber(String flag, String text) throws WekaException {
    return json(flag, text, false);
  }

  public static String numbers(String flag, String text) throws WekaException {
    return json(flag, text, true);
  }

  /** One text, or None if it is blank. */
  public static String text(String text) {
    return text.isBlank() ? "None" : quoted(text.strip());
  }

  /** A list, from texts with semicolons between them. */
  public static String texts(String text) {
    StringJoiner list = new StringJoiner(",", "[", "]");
    for (String each : text.split(";")) {
      if (!each.isBlank()) {
        list.add(quoted(each.strip()));
      }
    }
    return list.toString();
  }

  private static String json(String flag, String text, boolean several) throws WekaException {
    if (text.isBlank()) {
      return "None";
    }
    String wanted = several ? "name=number,number;name=number" : "name=number;name=number";
    StringJoiner json = new StringJoiner(",", "{", "}");
    Set<String> names = new HashSet<>();
    Matcher entry = ENTRY.matcher(text);
    int end = 0;
    try {
      while (entry.find()) {
        String name = entry.group(1).strip();
        if (!names.add(name)) {
          throw new Refusal("-" + flag + " names '" + name + "' twice; keep one.");
        }
        json.add(quoted(name) + ":" + (several ? list(entry.group(2)) : number(entry.group(2))));
        end = entry.end();
      }
    } catch (NumberFormatException e) {
      throw Flags.refusal(flag, wanted, text);
    }
    if (end < text.length()) {
      throw Flags.refusal(flag, wanted, text);
    }
    return json.toString();
  }

  private static String list(String text) {
    StringJoiner list = new StringJoiner(",", "[", "]");
    for (String each : text.split(",", -1)) {
      list.add(number(each));
    }
    return list.toString();
  }

  private static String number(String text) {
    return new BigDecimal(text.strip()).toString();
  }

  private static String quoted(String name) {
    StringBuilder json = new StringBuilder("\"");
    for (char c : name.toCharArray()) {
      json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
    }
    return json.append('"').toString();
  }
}
