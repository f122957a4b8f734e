package wekahnb.options;

import java.beans.IntrospectionException;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.io.File;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import weka.core.OptionMetadata;
import weka.core.Utils;
import weka.core.WekaException;

/** A scheme's options: the properties whose getters carry {@link OptionMetadata}. */
public final class Flags {
  /** An option's name in Python, where that is not the property's name in snake case. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface InPython {
    String value();
  }

  /** A whole number for which 0 leaves the choice to the learner. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface ZeroIsUnset {}

  private Flags() {}

  /**
   * Takes the target's flags out of {@code options}. Weka's own parser would print a bad value's
   * stack trace and train without it, and would not reset the flags that are absent.
   */
  public static void apply(String[] options, Object target) throws Exception {
    Object defaults = target.getClass().getConstructor().newInstance();
    for (PropertyDescriptor property : optionsOf(target)) {
      Method getter = property.getReadMethod();
      String flag = getter.getAnnotation(OptionMetadata.class).commandLineParamName();
      String text = Utils.getOption(flag, options);
      Object value =
          text.isEmpty() ? getter.invoke(defaults) : parse(flag, text, getter.getReturnType());
      property.getWriteMethod().invoke(target, value);
    }
  }

  /** The options that {@code skipped} does not declare, as {@code key=value,key=value}. */
  public static String forPython(Object target, Class<?> skipped) throws Exception {
    StringJoiner written = new StringJoiner(",");
    for (PropertyDescriptor property : optionsOf(target)) {
      Method getter = property.getReadMethod();
      Object value = getter.invoke(target);
      boolean isUnset = getter.isAnnotationPresent(ZeroIsUnset.class) && value.equals(0);
      if (!isUnset && getter.getDeclaringClass() != skipped) {
        InPython named = getter.getAnnotation(InPython.class);
        String key = named == null ? property.getName().replaceAll("[A-Z]", "_$0") : named.value();
        written.add(key + "=" + value.toString().replace('_', '-'));
      }
    }
    return written.toString().toLowerCase(Locale.ROOT);
  }

  private static List<PropertyDescriptor> optionsOf(Object target) throws IntrospectionException {
    return Arrays.stream(Introspector.getBeanInfo(target.getClass()).getPropertyDescriptors())
        .filter(property -> property.getReadMethod() != null)
        .filter(property -> property.getReadMethod().isAnnotationPresent(OptionMetadata.class))
        .collect(Collectors.toList());
  }

  private static Object parse(String flag, String text, Class<?> type) throws WekaException {
    if (type == String.class) {
      return text;
    }
    if (type == File.class) {
      return new File(text);
    }
    if (type.isEnum()) {
      for (Object choice : type.getEnumConstants()) {
        if (choice.toString().equalsIgnoreCase(text.replace('-', '_'))) {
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

  static Refusal refusal(String flag, String wanted, String text) {
    return new Refusal("-" + flag + " must be " + wanted + ", not '" + text + "'.");
  }
}
