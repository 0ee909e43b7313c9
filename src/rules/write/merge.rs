//! Which rules of a file stay, which go, and which are added. Both forms of file share this.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Changes, Entry};
use crate::diagnostic::{Diagnostic, Place};
use crate::ecore::{ClassId, Metamodel};
use crate::rules::mark::{Provenance, Standing, squeezed};
use crate::rules::unused_name;

/// A rule that the file has.
#[derive(Clone)]
pub struct Present {
    /// Its class, unless the metamodel has none of that name.
    pub class: Option<ClassId>,
    pub name: String,
    pub text: String,
    /// Its mark and its sentence.
    pub note: String,
    pub standing: Standing,
}

/// The rules of one file, while they change.
pub struct Merge<'a> {
    pub metamodel: &'a Metamodel,
    pub place: Place,
    /// Whether a name must be unique across a class hierarchy, and not just in a class.
    pub names_are_inherited: bool,
    pub present: Vec<Present>,
    /// For each present rule, whether it goes.
    pub doomed: Vec<bool>,
    /// For each present rule, whether it stands for an entry of this run.
    settled: Vec<bool>,
    /// The present rules of each class.
    by_class: FxHashMap<ClassId, Vec<usize>>,
    /// For each name, the classes in which it is or was in use.
    users: FxHashMap<String, FxHashMap<ClassId, Use>>,
    /// The present rules by their class and their text without layout.
    by_code: FxHashMap<(ClassId, String), Vec<usize>>,
    added: BTreeMap<ClassId, Vec<Entry>>,
    pub notices: Vec<Diagnostic>,
}

/// The rules of one class that have one name.
#[derive(Default)]
struct Use {
    present: Vec<usize>,
    is_added: bool,
}

impl<'a> Merge<'a> {
    pub fn new(metamodel: &'a Metamodel, place: Place, present: Vec<Present>, names_are_inherited: bool) -> Merge<'a> {
        let mut merge = Merge {
            metamodel,
            place,
            names_are_inherited,
            doomed: vec![false; present.len()],
            settled: vec![false; present.len()],
            present: Vec::new(),
            by_class: FxHashMap::default(),
            users: FxHashMap::default(),
            by_code: FxHashMap::default(),
            added: BTreeMap::new(),
            notices: Vec::new(),
        };
        for (at, rule, class) in present.iter().enumerate().filter_map(|(at, rule)| Some((at, rule, rule.class?))) {
            merge.by_class.entry(class).or_default().push(at);
            merge.use_of(class, &rule.name).present.push(at);
            merge.by_code.entry((class, squeezed(&rule.text, false))).or_default().push(at);
        }
        Merge { present, ..merge }
    }

    fn use_of(&mut self, class: ClassId, name: &str) -> &mut Use {
        self.users.entry(name.to_owned()).or_default().entry(class).or_default()
    }

    /// The new rules, class by class.
    pub fn added(&self) -> impl Iterator<Item = &Entry> {
        self.added.values().flatten()
    }

    pub fn added_to(&self, class: ClassId) -> &[Entry] {
        self.added.get(&class).map_or(&[], Vec::as_slice)
    }

    /// The present rules of `class` that go.
    pub fn doomed_in(&self, class: ClassId) -> impl Iterator<Item = &Present> {
        let all = self.by_class.get(&class).into_iter().flatten();
        all.filter(|&&at| self.doomed[at]).map(|&at| &self.present[at])
    }

    /// Removes our own unedited rules of this provenance, but for those that [`add`](Merge::add) then brings back.
    pub fn retire(&mut self, provenance: Provenance) {
        for (rule, doomed) in self.present.iter().zip(&mut self.doomed) {
            *doomed |= rule.standing == Standing::Ours(provenance);
        }
    }

    pub fn survivors(&self) -> impl Iterator<Item = &Present> {
        self.present.iter().zip(&self.doomed).filter(|(_, doomed)| !**doomed).map(|(rule, _)| rule)
    }

    pub fn add(&mut self, mut entry: Entry) {
        let saying_it = self.by_code.get(&(entry.class, squeezed(&entry.text, false))).map_or(&[][..], Vec::as_slice);
        let namesake = self.position(entry.class, &entry.name).filter(|&at| !self.doomed[at]);
        let is_theirs = |&at: &usize| !self.doomed[at] && self.present[at].standing != Standing::Ours(entry.provenance);
        match namesake.map(|at| (at, self.present[at].standing)) {
            Some((at, Standing::Ours(_))) if !self.settled[at] && entry.provenance == Provenance::Copied => {
                self.doomed[at] = true;
            }
            Some((at, _)) if saying_it.contains(&at) => return,
            None if entry.provenance != Provenance::Copied && saying_it.iter().any(is_theirs) => return,
            Some((_, standing))
                if standing == Standing::Edited
                    || standing == Standing::Unmarked && entry.provenance == Provenance::Copied =>
            {
                let message = format!("kept your version of `{}`, which differs from `{}`", entry.name, entry.text);
                let notice = Diagnostic::warning(message).with_help("delete yours to have it written anew");
                return self.notices.push(notice.at(self.place.clone()));
            }
            _ => {}
        }
        // An earlier copy that had to take another name gets that name again.
        let is_earlier_copy = |name: &str| {
            let at = self.position(entry.class, name).filter(|&at| !self.settled[at]);
            at.is_some_and(|at| self.present[at].standing == Standing::Ours(entry.provenance))
        };
        let name = unused_name(&entry.name, |name| self.is_taken(entry.class, name) && !is_earlier_copy(name));
        if let Some(at) = self.position(entry.class, &name) {
            self.doomed[at] = true;
        }
        let wished = std::mem::replace(&mut entry.name, name);
        let note = entry.note(self.metamodel);
        let is_same = |at: &usize| self.present[*at].note.split_whitespace().eq(note.split_whitespace());
        match self.position(entry.class, &entry.name).filter(is_same) {
            Some(at) => (self.doomed[at], self.settled[at]) = (false, true),
            None => {
                if wished != entry.name && entry.provenance != Provenance::Repeated {
                    let message = format!("wrote `{wished}` as `{}`, because its name is taken", entry.name);
                    self.notices.push(Diagnostic::note(message).at(self.place.clone()));
                }
                self.use_of(entry.class, &entry.name).is_added = true;
                self.added.entry(entry.class).or_default().push(entry);
            }
        }
    }

    fn position(&self, class: ClassId, name: &str) -> Option<usize> {
        self.users.get(name)?.get(&class)?.present.first().copied()
    }

    fn is_taken(&self, class: ClassId, name: &str) -> bool {
        let Some(users) = self.users.get(name) else { return false };
        let is_current = |user: &Use| user.is_added || user.present.iter().any(|&at| !self.doomed[at]);
        let uses = |other: &ClassId| users.get(other).is_some_and(is_current);
        let inherits =
            |&heir: &ClassId| self.metamodel.layout(heir).lineage.iter().chain(&self.metamodel.top()).any(uses);
        if self.names_are_inherited {
            self.metamodel.layout(class).descendants.iter().any(inherits)
        } else {
            uses(&class)
        }
    }

    /// The counts, in which repeats play no part.
    pub fn changes(&self) -> Changes {
        let is_repeat = |rule: &&Present| rule.standing == Standing::Ours(Provenance::Repeated);
        let counted = |rule: &&Present| !is_repeat(rule) && !rule.text.is_empty();
        let kept: Vec<_> = self.survivors().filter(counted).collect();
        let unchanged = kept.iter().filter(|rule| matches!(rule.standing, Standing::Ours(_))).count();
        Changes {
            added: self.added().filter(|entry| entry.provenance != Provenance::Repeated).count(),
            removed: self.present.iter().filter(counted).count() - kept.len(),
            unchanged,
            theirs: kept.len() - unchanged,
        }
    }
}
