//! Finds and parses the files of a model.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use skep_syntax::tree::{Component, ComponentKind, Definition, Definitions, Link, Reference};
use skep_syntax::{Diagnostic, FileId, MAX_NESTING, Source, Span, parse_component, parse_definition_file};

use crate::library::{is_standard_file, standard_machine};
use crate::typing::ByName;
use crate::{ComponentNode, Files, Report};

const MAX_INSTANCES: usize = 10_000;
const EXTENSIONS: [&str; 4] = ["ref", "mch", "sys", "imp"];

const OTHER_NOTATIONS: [(&str, &[&str]); 5] = [
    ("a rules machine", &["rmch"]),
    ("TLA+", &["tla"]),
    ("Z", &["tex", "zed", "fuzz"]),
    ("CSP", &["csp", "cspm"]),
    ("Alloy", &["als"]),
];

type Defined = ByName<Arc<Definition>>;

/// The same for all the ways to spell the path of a file.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// `None` for a name such as `//host/share`, which Windows would seek on the network.
fn beside(folder: &Path, name: &str) -> Option<PathBuf> {
    (name.chars().take_while(|c| ['/', '\\'].contains(c)).count() < 2).then(|| folder.join(name))
}

/// A parsed component with the components that it names.
pub(super) struct Loaded {
    pub file: FileId,
    pub component: Component,
    pub definitions: Defined,
    pub refines: Option<Rc<Loaded>>,
    /// In the order of the component's references.
    pub references: Vec<Rc<Loaded>>,
    /// How many machines it is made of, where each renamed copy counts.
    instances: usize,
}

impl Loaded {
    /// This component, and then all that it refers to.
    pub fn hierarchy(&self) -> Vec<ComponentNode> {
        let (mut found, mut nodes) = (IndexMap::from([(self.file, self)]), Vec::new());
        while let Some((_, &loaded)) = found.get_index(nodes.len()) {
            let Component { kind, name, clauses, .. } = &loaded.component;
            let keywords = clauses.references.iter().map(|(link, _)| match link {
                Link::Sees => "sees",
                Link::Uses => "uses",
                Link::Includes => "includes",
                Link::Extends => "extends",
                Link::Imports => "imports",
            });
            let links = loaded.refines.iter().map(|it| ("refines", it)).chain(keywords.zip(&loaded.references));
            let links = links.map(|(keyword, target)| (keyword, found.insert_full(target.file, target).0)).collect();
            let kind = match kind {
                ComponentKind::Machine => "machine",
                ComponentKind::Refinement => "refinement",
                ComponentKind::Implementation => "implementation",
            };
            nodes.push(ComponentNode { name: name.text.clone(), kind, span: name.span, links });
        }
        nodes
    }
}

pub(super) struct Loader<'a> {
    files: &'a dyn Files,
    pub report: Report,
    /// By [`identity`], as is `open`.
    loaded: FxHashMap<PathBuf, Option<Rc<Loaded>>>,
    /// The files being loaded, to detect cycles.
    open: Vec<PathBuf>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, report: Report::default(), loaded: FxHashMap::default(), open: Vec::new() }
    }

    pub fn main(&mut self, path: &Path) -> Option<Rc<Loaded>> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if let Some((notation, _)) = OTHER_NOTATIONS.iter().find(|(_, extensions)| extensions.contains(&&*extension)) {
            let error = Diagnostic::error(None, format!("`{}` is {notation}, which is not supported", path.display()));
            return self
                .fail(error.hint("Skep opens classical B (.mch, .ref, .imp, .sys) and Event-B (.bum, .buc, .eventb)"));
        }
        match self.files.read(path) {
            Ok(bytes) => self.component(path.to_owned(), &bytes),
            Err(error) => self.fail(Diagnostic::error(None, format!("cannot read `{}`: {error}", path.display()))),
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.report.diagnostics.push(error);
        None
    }

    fn parse<T>(
        &mut self,
        path: &Path,
        bytes: &[u8],
        parse: fn(FileId, &str) -> Result<T, Vec<Diagnostic>>,
    ) -> Option<(FileId, T)> {
        let sources = &mut self.report.sources;
        let file = sources.find(path).unwrap_or_else(|| sources.add(Source::decode(path, bytes)));
        let tree = parse(file, &sources[file].text).map_err(|errors| self.report.diagnostics.extend(errors));
        Some((file, tree.ok()?))
    }

    fn component(&mut self, path: PathBuf, bytes: &[u8]) -> Option<Rc<Loaded>> {
        let key = identity(&path);
        if let Some(known) = self.loaded.get(&key) {
            return known.clone();
        }
        self.open.push(key.clone());
        let loaded = self.parse(&path, bytes, parse_component).and_then(|(file, tree)| self.link(&path, file, tree));
        self.open.pop();
        self.loaded.insert(key, loaded.clone());
        loaded
    }

    fn link(&mut self, path: &Path, file: FileId, mut component: Component) -> Option<Rc<Loaded>> {
        let clauses = &mut component.clauses;
        let folder = path.parent().unwrap_or(Path::new(""));
        let depth = clauses.package.as_ref().map_or(0, |package| package.split('.').count());
        let root = folder.join(std::iter::repeat_n("..", depth).collect::<PathBuf>());
        let imported = clauses.imported_packages.iter().filter_map(|package| beside(&root, &package.replace('.', "/")));
        let folders: Vec<_> = std::iter::once(folder.to_owned()).chain(imported).collect();

        let definitions =
            self.definitions(std::mem::take(&mut clauses.definitions), &folders, &mut FxHashMap::default());
        let refines = clauses.refines.as_ref().map(|reference| self.referenced(reference, &folders));
        let references: Vec<_> = clauses.references.iter().map(|(_, to)| self.referenced(to, &folders)).collect();
        let definitions = definitions?;
        let refines = if let Some(loaded) = refines { Some(loaded?) } else { None };
        let references: Vec<_> = references.into_iter().collect::<Option<_>>()?;
        let included = references
            .iter()
            .zip(&clauses.references)
            .filter(|(_, (link, _))| !matches!(link, Link::Sees | Link::Uses));
        let instances = 1 + included.map(|it| it.0).chain(&refines).map(|it| it.instances).sum::<usize>();
        if instances > MAX_INSTANCES {
            let error =
                Diagnostic::error(component.name.span, format!("this is made of over {MAX_INSTANCES} machines"));
            return self.fail(error.hint("model many like parts with functions, not with renamed machines"));
        }
        Some(Rc::new(Loaded { file, component, definitions, refines, references, instances }))
    }

    /// The first of the paths that exists, or `Some(None)` if none does.
    fn first_file(&mut self, paths: impl Iterator<Item = PathBuf>, span: Span) -> Option<Option<(PathBuf, Vec<u8>)>> {
        let mut cyclic = None;
        for path in paths {
            match self.files.read(&path) {
                // A refinement may share its name with the machine that it refines.
                Ok(_) if self.open.contains(&identity(&path)) => cyclic = Some(path),
                Ok(_) if self.open.len() >= MAX_NESTING => {
                    let error =
                        Diagnostic::error(span, format!("files refer to one another over {MAX_NESTING} levels deep"));
                    return self.fail(error.hint("merge some of them"));
                }
                Ok(bytes) => return Some(Some((path, bytes))),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    return self.fail(Diagnostic::error(span, format!("cannot read `{}`: {error}", path.display())));
                }
            }
        }
        let Some(path) = cyclic else { return Some(None) };
        let error = Diagnostic::error(span, format!("`{}` refers to itself through this", path.display()));
        self.fail(error.hint("move what the files share into a third one"))
    }

    fn referenced(&mut self, reference: &Reference, folders: &[PathBuf]) -> Option<Rc<Loaded>> {
        let span = reference.name.span;
        let name = reference.name.text.rsplit('.').next().unwrap_or_default();
        let names = match &reference.file {
            Some(file) => vec![file.to_string()],
            None => EXTENSIONS.map(|extension| format!("{name}.{extension}")).to_vec(),
        };
        let paths = folders.iter().flat_map(|folder| names.iter().filter_map(|name| beside(folder, name)));
        match self.first_file(paths, span)? {
            Some((path, bytes)) => self.component(path, &bytes),
            None if let Some(text) = standard_machine(name) => {
                self.component(format!("{name}.mch").into(), text.as_bytes())
            }
            None => {
                let error = Diagnostic::error(span, format!("cannot find the machine `{name}`"));
                self.fail(error.hint(format!("put `{name}.mch` in the same folder as this file")))
            }
        }
    }

    /// The including file overrides those that it includes. `known` has the files that were met before.
    fn definitions(
        &mut self,
        definitions: Definitions,
        folders: &[PathBuf],
        known: &mut FxHashMap<PathBuf, Defined>,
    ) -> Option<Defined> {
        let mut all = Defined::default();
        for file in definitions.files {
            let Some((path, bytes)) =
                self.first_file(folders.iter().filter_map(|folder| beside(folder, &file.text)), file.span)?
            else {
                if is_standard_file(&file.text) {
                    continue;
                }
                let error = Diagnostic::error(file.span, format!("cannot find the definition file `{}`", file.text));
                return self.fail(error.hint("put it in the same folder as this file"));
            };
            let key = identity(&path);
            if !known.contains_key(&key) {
                let (_, nested) = self.parse(&path, &bytes, parse_definition_file)?;
                let near = path.parent().map(Path::to_owned).into_iter().chain(folders.to_vec()).unique().collect_vec();
                self.open.push(key.clone());
                let defined = self.definitions(nested, &near, known);
                self.open.pop();
                known.insert(key.clone(), defined?);
            }
            all.extend(known[&key].clone());
        }
        for definition in definitions.items {
            let name = definition.name.clone();
            if all
                .insert(name.text.clone(), Arc::new(definition))
                .is_some_and(|old| old.name.span.file == name.span.file && old.name.span != name.span)
            {
                let error = Diagnostic::error(name.span, format!("`{}` is defined twice", name.text));
                return self.fail(error.hint("remove or rename one of the definitions"));
            }
        }
        Some(all)
    }
}
