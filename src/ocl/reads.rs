//! What an expression reads of a model.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::environment::Callee;
use super::{Environment, Expr, ExprKind, Op, Type};
use crate::ecore::{ClassId, FeatureId};

/// All that the value of an expression depends on, besides `self` and the classes of objects.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    /// The features, derived ones and those that they read among them.
    pub features: BTreeSet<FeatureId>,
    /// The classes whose instances it lists. Their subclasses are implied.
    pub extents: BTreeSet<ClassId>,
    /// Whether it reads references without naming them, as `oclContainer()` and `oclContents()` do.
    pub containment: bool,
    /// The expression itself, and then the bodies of the derived features and operations that it uses.
    pub bodies: Vec<Expr>,
    /// Why its value cannot be known, if it cannot.
    pub unknown: Option<String>,
}

impl Environment {
    /// What `expr` reads, directly or through derived features and operations.
    pub fn reads(&self, expr: &Expr) -> Reads {
        let (mut reads, mut seen, mut pending) = (Reads::default(), FxHashSet::default(), vec![expr]);
        while let Some(body) = pending.pop() {
            reads.bodies.push(body.clone());
            for part in body.descendants() {
                let Some(callee) = self.note(part, &mut reads).filter(|&callee| seen.insert(callee)) else { continue };
                let (implementations, before) = (self.implementations(callee), pending.len());
                pending.extend(implementations.iter().flat_map(|definition| &definition.body));
                let has_error = implementations.iter().any(|definition| definition.error.is_some());
                if has_error || pending.len() == before {
                    reads.unknown.get_or_insert_with(|| self.why_unknown(callee, has_error));
                }
            }
        }
        reads
    }

    /// Records what one node reads, and gives what it calls.
    fn note(&self, expr: &Expr, reads: &mut Reads) -> Option<Callee> {
        let metamodel = self.metamodel();
        match expr.kind() {
            ExprKind::Property(_, feature) | ExprKind::Opposite(_, feature) => {
                reads.features.insert(*feature);
                reads
                    .extents
                    .extend(matches!(expr.kind(), ExprKind::Opposite(..)).then_some(metamodel[*feature].owner));
                return (!self.is_stored(*feature)).then_some(Callee::Feature(*feature));
            }
            ExprKind::Defined(id, ..) => return Some(Callee::Definition(*id)),
            ExprKind::AllInstances(_) | ExprKind::Call(Op::Instances, ..) => match expr.ty().element() {
                Type::Class(class) => reads.extents.extend([class]),
                Type::Element | Type::Any => reads.extents.extend(metamodel.top()),
                _ => {}
            },
            ExprKind::Call(Op::OclContainer | Op::OclContents | Op::EContents | Op::EAllContents, ..) => {
                reads.containment = true
            }
            ExprKind::Call(Op::ECrossReferences, ..) => {
                reads.features.extend(metamodel.features().filter(|&id| metamodel[id].is_reference()))
            }
            _ => {}
        }
        None
    }

    fn why_unknown(&self, callee: Callee, has_error: bool) -> String {
        let metamodel = self.metamodel();
        let (member, kind) = match callee {
            Callee::Feature(id) => {
                let feature = &metamodel[id];
                let name = format!("{}::{}", metamodel[feature.owner].name, feature.name);
                (name, if feature.derived { "is derived" } else { "is transient" })
            }
            Callee::Definition(id) => {
                (format!("{}::{}", self[id].context.name(metamodel), self[id].name), "is an operation")
            }
        };
        if has_error {
            format!("the body of `{member}` has an error")
        } else {
            format!("`{member}` {kind}, and has no body in OCL")
        }
    }
}
