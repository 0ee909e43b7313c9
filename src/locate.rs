//! From a URI to a file: relative paths, `file:`, and `platform:` through `.project` and `plugin.xml`.
//!
//! Nothing here uses the network.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashMap;

/// How deep projects are sought beside a project that is in no git repository.
const WORKSPACE_DEPTH: usize = 3;

/// Finds the files that URIs name. It searches each workspace once, and only when a simpler guess fails.
#[derive(Debug, Default)]
pub struct Locator {
    workspaces: Mutex<FxHashMap<PathBuf, Arc<OnceLock<Workspace>>>>,
}

impl Locator {
    /// The existing file that `uri`, which has no fragment, names in the file `from`.
    pub fn locate(&self, uri: &str, from: &Path) -> Option<PathBuf> {
        self.locate_directly(uri, from).or_else(|| {
            let workspace = self.workspace(from)?;
            let (target, plugin) = workspace.get()?.mapped(uri)?;
            self.locate_directly(&target, plugin).map(|found| spelt_like(&found, from))
        })
    }

    fn locate_directly(&self, uri: &str, from: &Path) -> Option<PathBuf> {
        if let Some(path) = as_path(uri, from).filter(|path| path.is_file()) {
            return Some(path);
        }
        let decoded = percent_decode_str(uri).decode_utf8_lossy();
        let (project, path) = in_project(&decoded)?;
        let origin = absolute(from);
        let beside =
            origin.ancestors().skip(1).map(|folder| folder.join(project).join(path)).find(|path| path.is_file());
        let found = beside.or_else(|| {
            let workspace = self.workspace(from)?;
            let folders = workspace.get()?.projects.get(project)?;
            nearest(folders.iter().map(|folder| folder.join(path)).filter(|path| path.is_file()), from, |path| path)
        })?;
        Some(spelt_like(&found, from))
    }

    /// The git repository around `from`, or else the folder that holds its project.
    fn workspace(&self, from: &Path) -> Option<Arc<OnceLock<Workspace>>> {
        let origin = absolute(from);
        let holding = |name| origin.ancestors().skip(1).find(|folder| folder.join(name).exists());
        let beside_project = || Some((holding(".project")?.parent()?, Some(WORKSPACE_DEPTH)));
        let (root, depth) = holding(".git").map(|root| (root, None)).or_else(beside_project)?;
        let mut workspaces = self.workspaces.lock().unwrap_or_else(PoisonError::into_inner);
        let workspace = workspaces.entry(root.to_owned()).or_default().clone();
        drop(workspaces);
        workspace.get_or_init(|| Workspace::search(root, depth));
        Some(workspace)
    }
}

/// The path that a relative or `file:` URI means, whether or not a file is there.
pub fn as_path(uri: &str, from: &Path) -> Option<PathBuf> {
    let scheme =
        uri.split_once(':').map(|(scheme, _)| scheme).filter(|scheme| scheme.len() > 1 && !scheme.contains('/'));
    let path = match scheme {
        None => uri,
        Some("file") => uri["file:".len()..].strip_prefix("//").unwrap_or(&uri["file:".len()..]),
        Some(_) => return None,
    };
    // On Windows such a path names another machine.
    if path.starts_with("//") || path.starts_with(r"\\") {
        return None;
    }
    let path = percent_decode_str(path).decode_utf8_lossy();
    let path = path.strip_prefix('/').filter(|rest| cfg!(windows) && rest.get(1..2) == Some(":")).unwrap_or(&path);
    Some(normalize(&from.parent().unwrap_or(from).join(path)))
}

/// The relative URI by which the file `from` names the file `to`.
pub fn relative_uri(to: &Path, from: &Path) -> String {
    const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%').add(b'?').add(b':').add(b'[').add(b']');
    const QUOTING: &AsciiSet = &RESERVED.add(b'"').add(b'<').add(b'>').add(b'`').add(b'\\');
    const ESCAPED: &AsciiSet = &QUOTING.add(b'^').add(b'{').add(b'|').add(b'}');
    let (to, from) = (absolute(to), absolute(from));
    let relative = from.parent().and_then(|folder| pathdiff::diff_paths(&to, folder)).unwrap_or(to);
    let steps = relative.iter().map(|step| utf8_percent_encode(&step.to_string_lossy(), ESCAPED).to_string());
    steps.collect::<Vec<_>>().join("/")
}

/// Of `candidates`, the first of those whose path is nearest to `from` by folder.
pub fn nearest<T>(candidates: impl IntoIterator<Item = T>, from: &Path, path: impl Fn(&T) -> &Path) -> Option<T> {
    let mut candidates = candidates.into_iter().peekable();
    let first = candidates.next()?;
    if candidates.peek().is_none() {
        return Some(first);
    }
    let here = absolute(Path::new("."));
    let origin = normalize(&here.join(from));
    std::iter::once(first).chain(candidates).min_by_key(|candidate| {
        let path = normalize(&here.join(path(candidate)));
        let shared = path.iter().zip(&origin).take_while(|(ours, theirs)| ours == theirs).count();
        (std::cmp::Reverse(shared), path.iter().count())
    })
}

/// One spelling for each file, to tell whether two paths name the same.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| absolute(path))
}

/// `path` without `.` steps, and without `..` steps but at its start.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for step in path.components().filter(|&step| step != Component::CurDir) {
        if step == Component::ParentDir && normal.file_name().is_some() {
            normal.pop();
        } else {
            normal.push(step);
        }
    }
    normal
}

/// `path` from the top of the file system, with no `.` or `..` step. Links are not followed.
pub fn absolute(path: &Path) -> PathBuf {
    normalize(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// `found`, relative to the current folder if `from` is.
fn spelt_like(found: &Path, from: &Path) -> PathBuf {
    let here = std::env::current_dir().ok().filter(|_| from.is_relative());
    here.and_then(|here| pathdiff::diff_paths(found, here)).unwrap_or_else(|| found.to_owned())
}

/// The project and the path in it. In Eclipse all projects lie side by side, so `../../name/…` means one too.
fn in_project(uri: &str) -> Option<(&str, &str)> {
    let climbed = || uri.starts_with("../").then(|| uri.trim_start_matches("../"));
    let rest = uri.strip_prefix("platform:/").or_else(climbed).or_else(|| uri.strip_prefix('/'))?;
    let rest = rest.strip_prefix("resource/").or(rest.strip_prefix("plugin/")).unwrap_or(rest);
    rest.split_once('/').filter(|(project, path)| !project.is_empty() && !path.starts_with('/'))
}

/// The Eclipse projects under one folder.
#[derive(Debug, Default)]
struct Workspace {
    /// Folders by the name of their project, of their plug-in, or their own.
    projects: FxHashMap<String, Vec<PathBuf>>,
    /// What `plugin.xml` files register: a URI, the URI that it stands for, and the file in which that is written.
    mappings: Vec<(String, String, PathBuf)>,
}

impl Workspace {
    fn search(root: &Path, depth: Option<usize>) -> Workspace {
        let mut workspace = Workspace::default();
        let mut walk = ignore::WalkBuilder::new(root);
        walk.max_depth(depth).sort_by_file_name(Ord::cmp);
        for entry in walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir())) {
            workspace.add_project(entry.path());
        }
        workspace
    }

    fn add_project(&mut self, folder: &Path) {
        let mut names = Vec::new();
        with_xml(&folder.join(".project"), |root| {
            names.extend(root.children().find(|node| node.has_tag_name("name")).and_then(|node| node.text()).map(own));
        });
        let plugin = folder.join("plugin.xml");
        with_xml(&plugin, |root| {
            names.extend(root.attribute("id").map(own));
            root.descendants().for_each(|node| self.add_mapping(node, &plugin));
        });
        if let Ok(manifest) = fs::read_to_string(folder.join("META-INF/MANIFEST.MF")) {
            let unfolded = manifest.replace("\r\n", "\n").replace("\n ", "");
            let header = unfolded.lines().find_map(|line| line.strip_prefix("Bundle-SymbolicName:"));
            names.extend(header.and_then(|header| header.split(';').next()).map(own));
        }
        names.extend(folder.file_name().and_then(|name| name.to_str()).map(own));
        for name in names {
            self.projects.entry(name).or_default().push(folder.to_owned());
        }
    }

    fn add_mapping(&mut self, node: roxmltree::Node, plugin: &Path) {
        let pair = |source, target| Some((node.attribute(source)?, node.attribute(target)?));
        let mut add = |source: &str, target: &str, file: &Path| {
            let target = target.split('#').next().unwrap_or_default();
            self.mappings.push((source.to_owned(), target.to_owned(), file.to_owned()));
        };
        if let Some((source, target)) = pair("source", "target").or(pair("uri", "location")) {
            add(source, target, plugin);
        } else if let Some((namespace, generator_model)) = pair("uri", "genModel") {
            let generator_model = plugin.with_file_name(generator_model);
            with_xml(&generator_model, |root| {
                if let Some(package) = root.descendants().find_map(|node| node.attribute("ecorePackage")) {
                    add(namespace, package, &generator_model);
                }
            });
        }
    }

    /// A source that ends in `/` maps every URI below it.
    fn mapped(&self, uri: &str) -> Option<(String, &Path)> {
        self.mappings.iter().find_map(|(source, target, file)| {
            let rest = uri.strip_prefix(source).filter(|rest| rest.is_empty() || source.ends_with('/'))?;
            Some((format!("{target}{rest}"), file.as_path()))
        })
    }
}

fn own(name: &str) -> String {
    name.trim().to_owned()
}

/// A side file that is missing or broken says nothing.
fn with_xml(path: &Path, visit: impl FnOnce(roxmltree::Node)) {
    let Ok(bytes) = fs::read(path) else { return };
    if let Ok(document) = roxmltree::Document::parse(&String::from_utf8_lossy(&bytes)) {
        visit(document.root_element());
    }
}
