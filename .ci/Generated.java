import java.io.IOException;
import java.io.InputStream;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.stream.*;
import org.eclipse.emf.common.util.Diagnostic;
import org.eclipse.emf.common.util.URI;
import org.eclipse.emf.ecore.*;
import org.eclipse.emf.ecore.resource.*;
import org.eclipse.emf.ecore.resource.impl.*;
import org.eclipse.emf.ecore.util.*;
import org.eclipse.emf.ecore.xmi.impl.EcoreResourceFactoryImpl;
import org.eclipse.emf.ecore.xmi.impl.XMIResourceFactoryImpl;

/** Has wellform generate models of each metamodel under some folders, and has EMF load and validate them. */
public class Generated {
    static final double TARGET = 0.95;
    static final Map<String, String> BUILT_IN = Map.of("Ecore.ecore", EcorePackage.eINSTANCE.getNsURI(),
        "XMLType.ecore", org.eclipse.emf.ecore.xml.type.XMLTypePackage.eINSTANCE.getNsURI());

    /** Arguments: the binary, a scratch folder, and the folders. */
    public static void main(String[] args) throws Exception {
        int tried = 0, passed = 0, refused = 0;
        for (String folder : Arrays.copyOfRange(args, 2, args.length)) {
            for (Path file : files(Path.of(folder), ".ecore")) {
                ResourceSet files = load(file);
                if (files == null) continue;
                Path out = Path.of(args[1], "" + tried++);
                Path log = Path.of(args[1], "log");
                Process run = new ProcessBuilder(args[0], "generate", "--metamodel", file.toString(), "--count", "5",
                    "--skip-broken-rules", "--out", out.toString()).redirectErrorStream(true).redirectOutput(log.toFile()).start();
                if (!run.waitFor(30, TimeUnit.SECONDS)) {
                    run.destroyForcibly().waitFor();
                    System.out.println(file + ": no answer in 30 s");
                    continue;
                }
                String said = Files.readString(log);
                if (run.waitFor() != 0) {
                    refused++;
                    System.out.println(file + ": refused: " + said.substring(Math.max(0, said.lastIndexOf("error:"))).strip());
                    continue;
                }
                Optional<String> flaw = files(out, ".xmi").stream().flatMap(model -> flaw(files, model).stream()).findFirst();
                if (flaw.isEmpty()) passed++;
                flaw.ifPresent(why -> System.out.println(file + ": " + why.substring(0, Math.min(300, why.length()))));
            }
        }
        System.out.printf("EMF loads and validates the models of %d of %d metamodels; wellform refused %d%n", passed, tried, refused);
        System.exit(passed > 0 && passed >= TARGET * tried ? 0 : 1);
    }

    static List<Path> files(Path folder, String extension) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(path -> Files.isRegularFile(path) && path.toString().endsWith(extension)).sorted().toList();
        }
    }

    /** The metamodel with its packages registered, or null unless it loads and has an nsURI and a concrete class. */
    static ResourceSet load(Path file) {
        ResourceSet files = new ResourceSetImpl() {
            protected Resource delegatedGetResource(URI uri, boolean loadOnDemand) {
                return super.delegatedGetResource(getURIConverter().normalize(uri), loadOnDemand);
            }
        };
        files.getResourceFactoryRegistry().getExtensionToFactoryMap().put("ecore", new EcoreResourceFactoryImpl());
        files.getResourceFactoryRegistry().getExtensionToFactoryMap().put("xmi", new XMIResourceFactoryImpl());
        // As in Eclipse, each way to name the file of a built-in package means that package.
        files.setURIConverter(new ExtensibleURIConverterImpl() {
            public URI normalize(URI uri) {
                String named = uri.toString();
                if (uri.equals(uri(file)) || !named.contains("/org.eclipse.emf.ecore/model/")) return uri;
                return URI.createURI(BUILT_IN.getOrDefault(uri.lastSegment(), named));
            }
        });
        // Only files are read: an unknown nsURI is never fetched.
        files.getURIConverter().getURIHandlers().add(0, new URIHandlerImpl() {
            public boolean canHandle(URI uri) {
                return !uri.isFile();
            }

            public InputStream createInputStream(URI uri, Map<?, ?> options) throws IOException {
                throw new IOException("not a file: " + uri);
            }
        });
        boolean isUsable = false;
        try {
            Resource own = files.getResource(uri(file), true);
            EcoreUtil.resolveAll(files);
            for (Iterator<Object> all = EcoreUtil.getAllContents(files, false); all.hasNext();) {
                Object element = all.next();
                if (element instanceof EPackage one && hasUri(one)) files.getPackageRegistry().putIfAbsent(one.getNsURI(), one);
                isUsable |= element instanceof EClass type && type.eResource() == own && !type.isAbstract()
                    && !type.isInterface() && hasUri(type.getEPackage());
            }
        } catch (RuntimeException unloadable) {
            return null;
        }
        return isUsable ? files : null;
    }

    static boolean hasUri(EPackage one) {
        return one != null && one.getNsURI() != null && !one.getNsURI().isEmpty();
    }

    static URI uri(Path file) {
        return URI.createFileURI(file.toAbsolutePath().normalize().toString());
    }

    static Optional<String> flaw(ResourceSet files, Path model) {
        try {
            Resource resource = files.createResource(uri(model));
            resource.load(null);
            // There is no OCL engine here, and so the rules are left to wellform's own tests.
            return resource.getContents().stream().flatMap(root -> Diagnostician.INSTANCE.validate(root).getChildren().stream())
                .filter(found -> found.getSeverity() >= Diagnostic.ERROR && !found.getMessage().contains("delegate"))
                .map(found -> model.getFileName() + ": " + found.getMessage().replaceAll("'org\\.eclipse[^']*'", "an object")
                    + found.getChildren().stream().map(Diagnostic::getMessage).collect(Collectors.joining("; ", " ", "")))
                .findFirst();
        } catch (IOException | RuntimeException failure) {
            return Optional.of(model.getFileName() + ": " + failure);
        }
    }
}
