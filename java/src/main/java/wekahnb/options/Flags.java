package wekahnb.options;

import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.Collectors;
import weka.core.OptionMetadata;
import weka.core.Utils;
import weka.core.WekaException;

/**
 * Sets the properties whose getters carry {@link OptionMetadata}. Weka's own parser would print a
 * bad value's stack trace and train without it, and would not reset the flags that are absent.
 */
public final class Flags {
  private Flags() {}

  /** Takes the target's flags out of {@code options}. */
  public static void apply(String[] options, Object target) throws Exception {
    Class<?> type = target.getClass();
    Object defaults = type.getConstructor().newInstance();
    for (PropertyDescriptor property : Introspector.getBeanInfo(type).getPropertyDescriptors()) {
      Method getter = property.getReadMethod();
      OptionMetadata option = getter == null ? null : getter.getAnnotation(OptionMetadata.class);
      if (option != null) {
        String flag = option.commandLineParamName();
        String text = Utils.getOption(flag, options);
        Object value =
            text.isEmpty() ? getter.invoke(defaults) : parse(flag, text, getter.getReturnType());
        property.getWriteMethod().invoke(target, value);
      }
    }
  }

  private static Object parse(String flag, String text, Class<?> type) throws WekaException {
    if (type.isEnum()) {
      for (Object choice : type.getEnumConstants()) {
        if (choice.toString().equalsIgnoreCase(text)) {
          return choice;
        }
      }
      String choices =
          Arrays.stream(type.getEnumConstants()).map(Object::toString)
              .collect(Collectors.joining(" or "));
      throw refusal(flag, choices, text);
    }
    try {
      if (type == int.class) {
        return Integer.valueOf(text);
      }
      return Double.valueOf(text);
    } catch (NumberFormatException e) {
      throw refusal(flag, type == int.class ? "a whole number" : "a number", text);
    }
  }

  private static WekaException refusal(String flag, String wanted, String text) {
    return new WekaException("-" + flag + " must be " + wanted + ", not '" + text + "'.");
  }
}
