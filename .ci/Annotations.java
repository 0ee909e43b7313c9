import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import org.eclipse.emf.common.util.URI;
import org.eclipse.emf.ecore.*;
import org.eclipse.emf.ecore.resource.*;
import org.eclipse.emf.ecore.resource.impl.ResourceSetImpl;
import org.eclipse.emf.ecore.util.*;
import org.eclipse.emf.ecore.xmi.impl.EcoreResourceFactoryImpl;

/** Has wellform annotate each metamodel under a folder, in place, and checks the result with EMF. */
public class Annotations {
    static final String RULE = "'<\u00e9 & \"\u20ac\">' <> ''";
    static final String NAME = "WellformWasHere";
    static final String OCL = EcorePackage.eNS_URI + "/OCL";

    /** Stands where an OCL engine would, and notes each class on whose objects EMF runs our rule. */
    static class Recorder implements EValidator.ValidationDelegate {
        final Set<EClass> reached = new HashSet<>();

        public boolean validate(EClass type, EObject object, Map<Object, Object> context, String name, String text) {
            if (name.startsWith(NAME) && text.equals(RULE)) reached.add(object.eClass());
            return true;
        }

        public boolean validate(EClass type, EObject object, Map<Object, Object> context, EOperation rule, String text) {
            return true;
        }

        public boolean validate(EDataType type, Object value, Map<Object, Object> context, String name, String text) {
            return true;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Recorder recorder = new Recorder();
        for (String engine : List.of("", "/Pivot", "/LPG")) EValidator.ValidationDelegate.Registry.INSTANCE.put(OCL + engine, recorder);
        Path folder = Path.of(arguments[1]);
        List<Path> files;
        try (Stream<Path> all = Files.walk(folder)) {
            files = all.filter(path -> path.toString().endsWith(".ecore") && Files.isRegularFile(path)).sorted().toList();
        }
        int tried = 0, failed = 0;
        for (Path file : files) {
            List<EClass> classes;
            try {
                classes = classesOf(load(file));
            } catch (RuntimeException doesNotLoad) {
                continue;
            }
            if (classes.isEmpty()) continue;
            tried++;
            byte[] original = Files.readAllBytes(file);
            try {
                check(arguments[0], file, original, classes, recorder);
            } catch (Exception failure) {
                failed++;
                System.out.println(folder.relativize(file) + ": " + failure);
            }
            Files.write(file, original);
        }
        System.out.println("annotations: " + (tried - failed) + " of " + tried + " metamodels pass");
        System.exit(tried > 0 && failed == 0 ? 0 : 1);
    }

    static void check(String wellform, Path file, byte[] original, List<EClass> classes, Recorder recorder) throws Exception {
        // The class that is most often a later supertype, since EMF follows only first ones.
        EClass target = Collections.max(classes, Comparator.comparingLong(type -> (type.getName() == null ? -1 : 0) + classes.stream()
            .filter(heir -> heir.getESuperTypes().indexOf(type) > 0).count()));
        Path rules = file.resolveSibling("wellform-was-here.ocl");
        Files.writeString(rules, "import '" + URI.encodeSegment(file.getFileName().toString(), false) + "'\npackage "
            + path(target.getEPackage()) + "\ncontext _'" + target.getName() + "'\ninv " + NAME + ": " + RULE + "\nendpackage\n");
        convert(wellform, rules, file);
        require(isSubsequence(original, Files.readAllBytes(file)), "an old byte is gone");

        Resource annotated = load(file);
        List<EClass> after = classesOf(annotated);
        require(after.size() == classes.size(), "the classes have changed");
        EClass context = after.get(classes.indexOf(target));
        require(EcoreUtil.getConstraints(context).contains(NAME), "the rule is not in place");
        for (EClass heir : after) {
            if (!context.isSuperTypeOf(heir) || heir.isAbstract() || heir.isInterface()) continue;
            try {
                EObject object = EcoreUtil.create(heir);
                Diagnostician.INSTANCE.validate(object);
            } catch (RuntimeException unrelatedFlaw) {
                // EMF cannot make or validate such an object with or without our rule.
                if (!recorder.reached.contains(heir)) continue;
            }
            require(recorder.reached.contains(heir), "EMF skips the rule on " + heir.getName());
        }

        annotated.save(null);
        byte[] saved = Files.readAllBytes(file);
        String said = convert(wellform, rules, file);
        require(Arrays.equals(saved, Files.readAllBytes(file)), "a rerun after EMF's save changes the file: " + said);
        Files.writeString(rules, Files.readString(rules).replace(RULE, "1 < 2"));
        convert(wellform, rules, file);
        require(!new String(Files.readAllBytes(file), "ISO-8859-1").contains("&lt;> ''"), "the mark did not survive EMF's save");
    }

    static String convert(String wellform, Path rules, Path file) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(wellform, "convert", rules.toString(), "--metamodel", file.toString(),
            "--out", file.toString()).redirectErrorStream(true).start();
        String said = new String(process.getInputStream().readAllBytes());
        require(process.waitFor() == 0, said.strip());
        return said;
    }

    static Resource load(Path file) {
        ResourceSet files = new ResourceSetImpl();
        files.getResourceFactoryRegistry().getExtensionToFactoryMap().put("ecore", new EcoreResourceFactoryImpl());
        files.getPackageRegistry().put(EcorePackage.eNS_URI, EcorePackage.eINSTANCE);
        // Only files are read: an unknown nsURI is never fetched.
        files.getURIConverter().getURIHandlers().add(0, new org.eclipse.emf.ecore.resource.impl.URIHandlerImpl() {
            public boolean canHandle(URI uri) {
                return !uri.isFile();
            }

            public java.io.InputStream createInputStream(URI uri, Map<?, ?> options) throws IOException {
                throw new IOException("not a file: " + uri);
            }
        });
        return files.getResource(URI.createFileURI(file.toString()), true);
    }

    static List<EClass> classesOf(Resource file) {
        List<EClass> classes = new ArrayList<>();
        file.getAllContents().forEachRemaining(object -> {
            if (object instanceof EClass type && type.getEPackage() != null && type.eResource() == file) classes.add(type);
        });
        return classes;
    }

    static String path(EPackage innermost) {
        String own = "_'" + Objects.requireNonNullElse(innermost.getName(), "") + "'";
        return innermost.getESuperPackage() == null ? own : path(innermost.getESuperPackage()) + "::" + own;
    }

    /** Whether `old` is `edited` with some bytes left out. Opening `<a/>` moves its slash, so slashes are passed over. */
    static boolean isSubsequence(byte[] old, byte[] edited) {
        int at = 0;
        for (byte wanted : old) {
            if (wanted == '/') continue;
            while (at < edited.length && edited[at] != wanted) at++;
            if (at++ >= edited.length) return false;
        }
        return true;
    }

    static void require(boolean condition, String complaint) {
        if (!condition) throw new IllegalStateException(complaint);
    }
}
