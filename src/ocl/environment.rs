//! A metamodel with its table of derived features and operations.

use std::cmp::Reverse;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Expr, Name, Type, Variable};
use crate::diagnostic::{Diagnostic, Place};
use crate::ecore::{FeatureId, Metamodel};
use crate::id::id;

id!(/** A [`Definition`] of one environment. */ DefinitionId);

/// A `def:`, an operation of the metamodel, or the derivation of a feature.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its name.
    pub name: Name,
    /// The type of `self`.
    pub context: Type,
    /// Its parameters, or `None` if it is read like a feature.
    pub parameters: Option<Vec<Variable>>,
    /// The type of its result.
    pub ty: Type,
    /// What it computes, with the parameters as its variables. `None` if that is not given in OCL, or has an error.
    pub body: Option<Expr>,
    /// Why its body cannot be used.
    pub error: Option<Diagnostic>,
    /// Where it is declared.
    pub place: Option<Place>,
    /// The number of the document that declares it, if the metamodel does not.
    pub(super) document: Option<usize>,
}

impl Definition {
    /// Its parameters, of which one that is read like a feature has none.
    pub fn parameters(&self) -> &[Variable] {
        self.parameters.as_deref().unwrap_or_default()
    }
}

/// Something whose body depends on the class of the object at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Feature(FeatureId),
    Definition(DefinitionId),
}

/// A metamodel, and the meaning of its derived features and operations. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Environment {
    pub(super) metamodel: Arc<Metamodel>,
    pub(super) table: Arc<Table>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    pub definitions: Vec<Definition>,
    /// All but the derivations.
    pub by_name: FxHashMap<Name, Vec<DefinitionId>>,
    pub derivations: FxHashMap<FeatureId, Vec<DefinitionId>>,
    /// For each document, those whose definitions it sees.
    pub visible: Vec<Vec<usize>>,
    pub warnings: Vec<Diagnostic>,
}

impl Index<DefinitionId> for Environment {
    type Output = Definition;

    fn index(&self, id: DefinitionId) -> &Definition {
        &self.table.definitions[id.index()]
    }
}

impl Environment {
    /// The metamodel.
    pub fn metamodel(&self) -> &Arc<Metamodel> {
        &self.metamodel
    }

    /// What is wrong with the derivations and bodies in the metamodel's annotations.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.table.warnings
    }

    /// Whether a model holds the feature's value: files store it, or its opposite.
    pub fn is_stored(&self, feature: FeatureId) -> bool {
        self.metamodel.is_stored(feature) && !self.table.derivations.contains_key(&feature)
    }

    /// Whether a file may give the feature a value, which then wins over any expression for it.
    pub(super) fn is_settable(&self, feature: FeatureId) -> bool {
        let feature = &self.metamodel[feature];
        !feature.derived && !feature.transient && feature.changeable
    }

    /// Whether the feature's value is stored, or computed in OCL from what can be known.
    pub fn is_knowable(&self, feature: FeatureId) -> bool {
        let read = || Expr::this(self.metamodel[feature].owner).navigate(&self.metamodel, feature);
        self.is_stored(feature) || self.reads(&read()).unknown.is_none()
    }

    /// The expression that computes a derived feature, unless a subclass has its own.
    pub fn derivation(&self, feature: FeatureId) -> Option<&Expr> {
        self.table.derivations.get(&feature)?.iter().find_map(|&id| self[id].body.as_ref())
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = DefinitionId> {
        self.table.by_name.get(name).into_iter().flatten().copied()
    }

    /// Whether `viewer`, a document or the metamodel, sees what `owner` defines.
    pub(super) fn sees(&self, viewer: Option<usize>, owner: Option<usize>) -> bool {
        owner.is_none_or(|owner| viewer.is_some_and(|viewer| self.table.visible[viewer].contains(&owner)))
    }

    /// The definitions that a call may run, those for the more specific types first.
    pub(super) fn implementations(&self, callee: Callee) -> Vec<&Definition> {
        let mut found: Vec<_> = match callee {
            Callee::Feature(feature) => {
                self.table.derivations.get(&feature).into_iter().flatten().map(|&id| &self[id]).collect()
            }
            Callee::Definition(id) => {
                let others = self.named(&self[id].name).filter(|&other| other != id).map(|other| &self[other]);
                std::iter::once(&self[id]).chain(others.filter(|other| self.stands_in(other, &self[id]))).collect()
            }
        };
        found.sort_by_key(|definition| Reverse(self.specificity(&definition.context)));
        found
    }

    /// Whether `other` overrides `called`, or is what `called` inherits for want of a body.
    fn stands_in(&self, other: &Definition, called: &Definition) -> bool {
        let is_below = |a: &Definition, b: &Definition| {
            a.context != b.context && a.context.conforms_to(&b.context, &self.metamodel)
        };
        other.parameters == called.parameters
            && (self.sees(other.document, called.document) || self.sees(called.document, other.document))
            && (is_below(other, called) || (called.body.is_none() && is_below(called, other)))
    }

    /// A number that is greater for a subtype.
    pub(super) fn specificity(&self, ty: &Type) -> usize {
        match ty {
            Type::Any => 0,
            Type::Element | Type::Real => 1,
            Type::Class(class) => 2 + self.metamodel.layout(*class).lineage.len(),
            Type::Meta(ty) => self.specificity(ty),
            _ => 2,
        }
    }

    pub(super) fn table_mut(&mut self) -> &mut Table {
        Arc::make_mut(&mut self.table)
    }

    /// Adds a definition that is found by its name or, if it derives `feature`, through that.
    pub(super) fn declare(&mut self, definition: Definition, feature: Option<FeatureId>) -> DefinitionId {
        let table = self.table_mut();
        let id = DefinitionId::new(table.definitions.len());
        match feature {
            Some(feature) => table.derivations.entry(feature).or_default().push(id),
            None => table.by_name.entry(definition.name.clone()).or_default().push(id),
        }
        table.definitions.push(definition);
        id
    }

    pub(super) fn define(&mut self, id: DefinitionId, body: Result<Expr, Diagnostic>) {
        let definition = &mut self.table_mut().definitions[id.index()];
        (definition.body, definition.error) = (body.clone().ok(), body.err());
    }
}
