//! The storage of a metamodel's elements, and finding them by name.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// A vector whose first part its clones share. Copying the built-in packages costs as much as reading a small file.
#[derive(Clone, Debug)]
pub(super) struct Arena<T: 'static> {
    shared: &'static [T],
    own: Vec<T>,
}

impl<T> Default for Arena<T> {
    fn default() -> Arena<T> {
        Arena { shared: &[], own: Vec::new() }
    }
}

impl<T: Clone> Arena<T> {
    pub(super) fn len(&self) -> usize {
        self.shared.len() + self.own.len()
    }

    pub(super) fn push(&mut self, element: T) {
        self.own.push(element);
    }

    pub(super) fn reserve(&mut self, more: usize) {
        self.own.reserve(more);
    }

    /// Keeps the elements so far for as long as the program runs.
    pub(super) fn share(&mut self) {
        self.unshare();
        self.shared = std::mem::take(&mut self.own).leak();
    }

    #[cold]
    fn unshare(&mut self) {
        self.own.splice(..0, std::mem::take(&mut self.shared).iter().cloned());
    }
}

impl<T> Index<usize> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.shared.get(index).unwrap_or_else(|| &self.own[index - self.shared.len()])
    }
}

impl<T: Clone> IndexMut<usize> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        if index < self.shared.len() {
            self.unshare();
        }
        &mut self.own[index - self.shared.len()]
    }
}

/// An index on the names of a list. It is built on first use: most lists of a large metamodel are never asked.
#[derive(Clone, Debug)]
pub(super) struct ByName<T>(OnceLock<HashTable<T>>);

impl<T> Default for ByName<T> {
    fn default() -> ByName<T> {
        ByName(OnceLock::new())
    }
}

impl<T: Copy> ByName<T> {
    /// The first of `list` with this name.
    #[inline]
    pub(super) fn find<'m>(&self, list: &[T], name_of: impl Fn(T) -> &'m str, name: &str) -> Option<T> {
        let hash = |name: &str| FxBuildHasher.hash_one(name);
        let table = self.0.get_or_init(|| {
            let mut table = HashTable::<T>::with_capacity(list.len());
            for &element in list {
                let name = name_of(element);
                table.entry(hash(name), |&id| name_of(id) == name, |&id| hash(name_of(id))).or_insert(element);
            }
            table
        });
        table.find(hash(name), |&id| name_of(id) == name).copied()
    }
}

#[cfg(test)]
mod tests {
    use crate::ecore::{Class, Classifier, Metamodel, vocabulary};

    #[test]
    fn a_change_to_a_built_in_element_stays_in_its_copy() {
        let (mut copy, ecore) = (Metamodel::clone(Metamodel::built_in()), vocabulary());
        assert_eq!(copy.classifier_named(ecore.package, "Added"), None);
        let added = copy.add_class(Class { name: "Added".into(), package: ecore.package, ..Class::default() });
        copy[ecore.e_class].is_abstract = true;
        assert_eq!(copy.classifier_named(ecore.package, "Added"), Some(Classifier::Class(added)));
        assert_eq!((&*copy[added].name, &*copy[ecore.e_class].name), ("Added", "EClass"));
        assert!(!Metamodel::built_in()[ecore.e_class].is_abstract);
        assert_eq!(Metamodel::built_in().classifier_named(ecore.package, "Added"), None);
    }
}
