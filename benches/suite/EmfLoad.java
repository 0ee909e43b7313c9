import java.io.*;
import java.lang.management.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.eclipse.emf.common.util.URI;
import org.eclipse.emf.ecore.EcorePackage;
import org.eclipse.emf.ecore.resource.ResourceSet;
import org.eclipse.emf.ecore.resource.impl.*;
import org.eclipse.emf.ecore.xmi.impl.EcoreResourceFactoryImpl;

/**
 * Has EMF load the metamodels that standard input lists, each on its own and with default options, once for each round.
 * For each round it prints the nanoseconds on the clock and on this thread, and how many files loaded.
 */
public class EmfLoad {
    public static void main(String[] arguments) {
        EcorePackage.eINSTANCE.eClass();
        List<String> files = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().toList();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
            long start = System.nanoTime(), used = threads.getCurrentThreadCpuTime();
            long loaded = files.stream().filter(EmfLoad::loads).count();
            System.out.printf("%d %d %d%n", System.nanoTime() - start, threads.getCurrentThreadCpuTime() - used, loaded);
        }
    }

    /** Keeps EMF from fetching a namespace that it does not know. */
    static class Offline extends URIHandlerImpl {
        public boolean canHandle(URI uri) {
            return !uri.isFile();
        }

        public InputStream createInputStream(URI uri, Map<?, ?> options) throws IOException {
            throw new IOException("not a file: " + uri);
        }
    }

    static boolean loads(String file) {
        ResourceSet files = new ResourceSetImpl();
        files.getResourceFactoryRegistry().getExtensionToFactoryMap().put("*", new EcoreResourceFactoryImpl());
        files.getURIConverter().getURIHandlers().add(0, new Offline());
        try {
            return files.getResource(URI.createFileURI(file), true).getErrors().isEmpty();
        } catch (RuntimeException refused) {
            return false;
        }
    }
}
