package wekahnb.bridge;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/**
 * The loader of a Weka or of one of its packages. None sees the JVM's class path.
 *
 * <p>Weka sees all its packages. A package sees Weka, then itself, then the other packages, so
 * two of them may carry different versions of a library.
 */
final class JarLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final URL[] jars;
  private final List<JarLoader> visible = new ArrayList<>();

  private JarLoader(URL[] jars) {
    super(jars, ClassLoader.getPlatformClassLoader());
    this.jars = jars;
  }

  /** Weka's loader, from its jars and then those of each package. */
  static ClassLoader of(String[][] groups) throws IOException {
    List<JarLoader> all = new ArrayList<>();
    for (String[] group : groups) {
      URL[] jars = new URL[group.length];
      for (int i = 0; i < jars.length; i++) {
        jars[i] = new File(group[i]).toURI().toURL();
      }
      all.add(new JarLoader(jars));
    }
    for (JarLoader loader : all) {
      loader.visible.addAll(all);
      if (loader != all.get(0)) {
        loader.visible.remove(loader);
        loader.visible.add(1, loader);
      }
    }
    return all.get(0);
  }

  /** Weka takes a class named in an option only if it finds it in these jars. */
  @Override
  public URL[] getURLs() {
    List<URL> all = new ArrayList<>();
    for (JarLoader loader : visible) {
      Collections.addAll(all, loader.jars);
    }
    return all.toArray(new URL[0]);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    String file = name.replace('.', '/') + ".class";
    for (JarLoader loader : visible) {
      if (loader.ownResource(file) != null) {
        return loader.ownClass(name);
      }
    }
    throw new ClassNotFoundException(name);
  }

  @Override
  public URL findResource(String name) {
    for (JarLoader loader : visible) {
      URL found = loader.ownResource(name);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  @Override
  public Enumeration<URL> findResources(String name) throws IOException {
    List<URL> found = new ArrayList<>();
    for (JarLoader loader : visible) {
      found.addAll(Collections.list(loader.ownResources(name)));
    }
    return Collections.enumeration(found);
  }

  private Class<?> ownClass(String name) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? super.findClass(name) : loaded;
    }
  }

  private URL ownResource(String name) {
    return super.findResource(name);
  }

  private Enumeration<URL> ownResources(String name) throws IOException {
    return super.findResources(name);
  }
}
