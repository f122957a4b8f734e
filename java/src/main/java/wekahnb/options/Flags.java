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

/** A classifier's options: the properties whose getters carry {@link OptionMetadata}. */
public final class Flags {
  /** An option's name in Python, where that is not the property's name in snake case. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface InPython {
    String value();
  }

  /** An option that earlier releases lack. At its default, a scheme's text is as it was in them. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Added {}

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

  /** The target's {@code options}, less the added ones that have their defaults. */
  public static String[] withoutUnused(String[] options, Object target) {
    try {
      Object defaults = target.getClass().getConstructor().newInstance();
      for (PropertyDescriptor property : optionsOf(target)) {
        Method getter = property.getReadMethod();
        if (getter.isAnnotationPresent(Added.class)
            && getter.invoke(target).equals(getter.invoke(defaults))) {
          String flag = getter.getAnnotation(OptionMetadata.class).commandLineParamName();
          Utils.getOption(flag, options); // which blanks the flag and its value
        }
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return Arrays.stream(options).filter(each -> !each.isEmpty()).toArray(String[]::new);
  }

  /** The target's options as a study writes them: {@code key=value,key=value}. */
  public static String forPython(Object target) throws Exception {
    StringJoiner written = new StringJoiner(",");
    for (PropertyDescriptor property : optionsOf(target)) {
      InPython named = property.getReadMethod().getAnnotation(InPython.class);
      String key = named == null ? property.getName().replaceAll("[A-Z]", "_$0") : named.value();
      written.add(key + "=" + property.getReadMethod().invoke(target).toString().replace('_', '-'));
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
