//! ProB2-UI's `.prob2project` files. The keys that are present decide the layout, not the version.

mod layouts;
mod requirements;
mod tasks;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value as Json;
use skep_model::{Disk, Report};
use skep_syntax::{Diagnostic, Source};

use super::{Catalogue, Logic, Member, Technique, unused};
use crate::files::{decoded, json_error, read};
use crate::{Fingerprint, Project};

const NEWEST_VERSION: u64 = 57;
const MAX_BYTES: usize = 16 << 20;

#[derive(Default)]
struct Importer {
    folder: PathBuf,
    catalogue: Catalogue,
    /// The id that a task has here, by its machine and its id there.
    ids: HashMap<(String, String), String>,
    task_ids: HashSet<String>,
    /// For each kind of task, the last number that a made-up id has had.
    numbers: HashMap<&'static str, usize>,
}

/// Blank where it is absent. Version 0 wraps a path in an object.
fn text(json: &Json) -> &str {
    json.as_str().or_else(|| json["path"].as_str()).unwrap_or_default().trim()
}

/// A single value counts as a list of one.
fn list(json: &Json) -> &[Json] {
    match json {
        Json::Array(items) => items,
        Json::Null => &[],
        single => std::slice::from_ref(single),
    }
}

impl Project {
    pub const PROB_EXTENSION: &str = "prob2project";

    pub fn is_prob_project(path: &Path) -> bool {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case(Self::PROB_EXTENSION))
    }

    /// Reads a project of ProB2-UI. What does not carry over is listed in [`Catalogue::left_out`].
    pub fn import(path: &Path) -> Result<(Project, Fingerprint), Report> {
        let bytes = read(path, &Disk)?;
        if bytes.len() > MAX_BYTES {
            let message = format!("{} is larger than {} MiB", path.display(), MAX_BYTES >> 20);
            return Err(Diagnostic::error(None, message).into());
        }
        let source = decoded(Source::decode(path, &bytes))?;
        // Version 0 may have its metadata in a second object.
        let json = match serde_json::Deserializer::from_str(&source.text).into_iter::<Json>().next() {
            Some(Err(error)) => return Err(json_error(source, &error, "this is no ProB2-UI project")),
            first => first.and_then(Result::ok).unwrap_or_default(),
        };
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let mut importer = Importer { folder, ..Importer::default() };
        if let Some(version) = json["metadata"]["formatVersion"].as_u64().filter(|&it| it > NEWEST_VERSION) {
            importer.leave_out(format!("whatever format version {version} adds to version {NEWEST_VERSION}"));
        }
        let machines = list(&json["machines"]);
        machines.iter().for_each(|machine| importer.add_machine(machine, list(&json["preferences"])));
        importer.add_requirements(list(&json["requirements"]), machines);
        let refusal = || Diagnostic::error(None, format!("{} is no ProB2-UI project with a machine", path.display()));
        let mut project = importer.finish().ok_or_else(refusal)?;
        project.settle_paths(path);
        Ok((project, Fingerprint::of(&bytes)))
    }
}

impl Importer {
    fn leave_out(&mut self, what: String) {
        if !self.catalogue.left_out.contains(&what) {
            self.catalogue.left_out.push(what);
        }
    }

    /// The wanted id or one like it, or else a made-up one.
    fn claim_id(&mut self, wanted: &str, technique: &Technique) -> String {
        let mut id = unused(wanted, |id| self.task_ids.contains(id));
        while !Logic::is_id(&id) || !self.task_ids.insert(id.clone()) {
            let number = self.numbers.entry(technique.abbreviation()).or_default();
            *number += 1;
            id = format!("{}{number}", technique.abbreviation());
        }
        id
    }

    /// Relative to the project. A path from another computer is looked for below the project, and never over a network.
    fn path(&mut self, machine: &str, written: &str) -> PathBuf {
        let written = written.replace('\\', "/");
        let is_absolute = written.starts_with('/') || written.get(1..3) == Some(":/");
        let own = Some(&*written).filter(|it| !it.starts_with("//"));
        let tails = written.match_indices('/').filter(|_| is_absolute).map(|(at, _)| &written[at + 1..]);
        let candidates = own.into_iter().chain(tails.filter(|it| !it.is_empty() && !it.starts_with('/'))).collect_vec();
        let found = candidates.iter().find(|candidate| self.folder.join(candidate).exists());
        if found.is_none() {
            self.leave_out(format!("{machine}: the file {written} is missing"));
        }
        found.or(candidates.first()).map(PathBuf::from).unwrap_or_default()
    }

    fn add_machine(&mut self, json: &Json, preference_sets: &[Json]) {
        let (called, location) = (text(&json["name"]), text(&json["location"]));
        if location.is_empty() {
            return self.leave_out(format!("the machine `{called}` names no file"));
        }
        let name = Some(called).filter(|it| !it.is_empty()).unwrap_or(location);
        let name = unused(name, |name| self.catalogue.machines.iter().any(|it| it.name == name));
        let drawings = [&json["visBVisualisation"], &json["visBVisualisations"]].into_iter().flat_map(list).map(text);
        let drawings = drawings.collect_vec();
        let glue = drawings.first().filter(|it| !it.is_empty()).map(|it| self.path(&name, it));
        for further in drawings.iter().skip(1).filter(|it| !it.is_empty()) {
            self.leave_out(format!("{name}: the further visualisation {further}"));
        }
        for pattern in list(&json["ltlPatterns"]) {
            self.leave_out(format!("{name}: the LTL pattern `{}`", text(&pattern["name"])));
        }
        let member = Member {
            model: self.path(&name, location),
            prob_defaults: true,
            preferences: self.preferences(&name, json, preference_sets),
            glue,
            watches: list(&json["historyChartItems"]).iter().map(|formula| text(formula).into()).collect(),
            name,
            ..Member::default()
        };
        self.add_tasks(member, json);
    }

    fn preferences(&mut self, machine: &str, json: &Json, sets: &[Json]) -> BTreeMap<String, String> {
        let name = text(&json["lastUsedPreferenceName"]);
        let set = sets.iter().find(|set| text(&set["name"]) == name);
        if set.is_none() && !matches!(name, "" | "default") {
            self.leave_out(format!("{machine}: the preferences `{name}` are missing"));
        }
        let entries = set.unwrap_or(&json["lastUsed"])["preferences"].as_object().into_iter().flatten();
        entries
            .map(|(key, value)| (key.clone(), value.as_str().map_or_else(|| value.to_string(), Into::into)))
            .collect()
    }

    /// The machine with the most tasks, among those that are there, becomes the project's own model.
    fn finish(self) -> Option<Project> {
        let mut validation = self.catalogue;
        let task_count = |member: &Member| validation.tasks.iter().filter(|task| task.machine == member.name).count();
        let rank =
            |member: &&Member| (!self.folder.join(&member.model).exists(), std::cmp::Reverse(task_count(member)));
        let index = validation.machines.iter().position_min_by_key(rank)?;
        let Member { name, model, prob_defaults, preferences, glue, watches, .. } = validation.machines.remove(index);
        validation.tasks.iter_mut().filter(|task| task.machine == name).for_each(|task| task.machine.clear());
        Some(Project { model, prob_defaults, preferences, glue, watches, validation, ..Project::default() })
    }
}
