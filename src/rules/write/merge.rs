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
    /// The classes in which each name is or was in use.
    users: FxHashMap<String, Vec<ClassId>>,
    added: BTreeMap<ClassId, Vec<Entry>>,
    pub notices: Vec<Diagnostic>,
}

impl<'a> Merge<'a> {
    pub fn new(metamodel: &'a Metamodel, place: Place, present: Vec<Present>, names_are_inherited: bool) -> Merge<'a> {
        let (mut by_class, mut users) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (at, rule, class) in present.iter().enumerate().filter_map(|(at, rule)| Some((at, rule, rule.class?))) {
            by_class.entry(class).or_default().push(at);
            users.entry(rule.name.clone()).or_default().push(class);
        }
        let ([doomed, settled], added, notices) =
            ([(); 2].map(|()| vec![false; present.len()]), BTreeMap::new(), Vec::new());
        Merge { metamodel, place, names_are_inherited, present, doomed, settled, by_class, users, added, notices }
    }

    /// The new rules, class by class.
    pub fn added(&self) -> impl Iterator<Item = &Entry> {
        self.added.values().flatten()
    }

    pub fn added_to(&self, class: ClassId) -> &[Entry] {
        self.added.get(&class).map_or(&[], Vec::as_slice)
    }

    /// The present rules of `class` that go, or those that stay.
    pub fn of_class(&self, class: ClassId, doomed: bool) -> impl Iterator<Item = &Present> {
        let all = self.by_class.get(&class).into_iter().flatten();
        all.filter(move |&&at| self.doomed[at] == doomed).map(|&at| &self.present[at])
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
        let code = squeezed(&entry.text, false);
        let namesake = self.position(entry.class, &entry.name).filter(|&at| !self.doomed[at]);
        let is_theirs = |rule: &Present| rule.standing != Standing::Ours(entry.provenance);
        let says_it = |rule: &Present| squeezed(&rule.text, false) == code;
        match namesake.map(|at| (at, self.present[at].standing)) {
            Some((at, Standing::Ours(_))) if !self.settled[at] && entry.provenance == Provenance::Copied => {
                self.doomed[at] = true;
            }
            Some((at, _)) if says_it(&self.present[at]) => return,
            None if entry.provenance != Provenance::Copied
                && self.of_class(entry.class, false).any(|rule| is_theirs(rule) && says_it(rule)) =>
            {
                return;
            }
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
                self.users.entry(entry.name.clone()).or_default().push(entry.class);
                self.added.entry(entry.class).or_default().push(entry);
            }
        }
    }

    fn position(&self, class: ClassId, name: &str) -> Option<usize> {
        self.by_class.get(&class)?.iter().copied().find(|&at| self.present[at].name == name)
    }

    fn is_taken(&self, class: ClassId, name: &str) -> bool {
        let uses = |other: ClassId| {
            self.of_class(other, false).any(|rule| rule.name == name)
                || self.added_to(other).iter().any(|entry| entry.name == name)
        };
        let meets = |other: ClassId| match self.names_are_inherited {
            true => self.metamodel.layout(class).descendants.iter().any(|&heir| self.metamodel.conforms(heir, other)),
            false => other == class,
        };
        self.users.get(name).into_iter().flatten().any(|&other| meets(other) && uses(other))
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
