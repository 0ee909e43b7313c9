//! The 18 patterns of Cadavid's catalogue that Batot's OCLRuler uses, and their instances in a class.

use crate::ecore::{ClassId, FeatureId, LiteralId, Metamodel};
use crate::ocl::{BinaryOp, Expr, Iteration, Type};

pub(super) const COMPARISONS: [BinaryOp; 6] = [
    BinaryOp::Equal,
    BinaryOp::NotEqual,
    BinaryOp::Less,
    BinaryOp::LessOrEqual,
    BinaryOp::Greater,
    BinaryOp::GreaterOrEqual,
];

/// Four in five of the numbers in real invariants are these.
pub(super) const SMALL_NUMBERS: [i64; 3] = [0, 1, 2];

/// An instance of a pattern: a leaf of a rule. Patterns that differ only in their multiplicities share a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    /// A1: `self.rs->closure(x | x.rs)->excludes(self)`.
    Acyclic(FeatureId),
    /// A2 and A10: `self.rs->forAll(x | x.s = self)`; A4: `… x.ss->includes(self)`; A9: `self.r.s = self`.
    LeadsBack(FeatureId, FeatureId),
    /// A3: `self.rs->forAll(x, y | x.a = y.a implies x = y)`.
    UniqueKey(FeatureId, FeatureId),
    /// A5: `self.rs->includesAll(self.ss)`.
    Subset(FeatureId, FeatureId),
    /// A7, A8, A11, A14, A17 and A19.
    Compare(Term, BinaryOp, Term),
    /// A12: `self.a.oclIsUndefined()`.
    Undefined(FeatureId),
    /// A13: `self.rs->includes(self)`.
    IncludesSelf(FeatureId),
    /// A15: `self.r.oclIsKindOf(T)`, or the same under `forAll`.
    HasType(FeatureId, ClassId),
    /// A16: `self.a`.
    Flag(FeatureId),
    /// A18: `self.oclIsKindOf(T)`.
    SelfIs(ClassId),
}

/// An operand of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// The size of a many-valued feature, or the value of a single one.
    Feature(FeatureId),
    /// `C.allInstances()->size()`.
    Instances(ClassId),
    Number(i64),
    Literal(LiteralId),
    This,
}

impl Term {
    pub(super) fn is_number(self, metamodel: &Metamodel) -> bool {
        match self {
            Term::Feature(feature) => metamodel[feature].is_many() || Type::of_feature(metamodel, feature).is_number(),
            Term::Instances(_) | Term::Number(_) => true,
            Term::Literal(_) | Term::This => false,
        }
    }

    fn expression(self, metamodel: &Metamodel, this: &Expr) -> Expr {
        match self {
            Term::Feature(feature) if metamodel[feature].is_many() => this.navigate(metamodel, feature).size(),
            Term::Feature(feature) => this.navigate(metamodel, feature),
            Term::Instances(class) => Expr::all_instances(class).size(),
            Term::Number(number) => Expr::integer(number),
            Term::Literal(literal) => Expr::enum_literal(metamodel, literal),
            Term::This => this.clone(),
        }
    }
}

impl Atom {
    /// The atom as a condition on `this`, which is `self` or a quantifier's variable.
    pub(super) fn expression(self, metamodel: &Metamodel, this: &Expr) -> Expr {
        let get = |object: &Expr, feature| object.navigate(metamodel, feature);
        let each = |reference: FeatureId, condition: &dyn Fn(Expr) -> Expr| match get(this, reference) {
            targets if metamodel[reference].is_many() => targets.iterate(Iteration::ForAll, condition),
            target => condition(target),
        };
        match self {
            Atom::Acyclic(step) => get(this, step).iterate(Iteration::Closure, |x| get(&x, step)).excludes(this),
            Atom::LeadsBack(out, back) if metamodel[back].is_many() => each(out, &|x| get(&x, back).includes(this)),
            Atom::LeadsBack(out, back) => each(out, &|x| get(&x, back).equals(this)),
            Atom::UniqueKey(items, key) => get(this, items)
                .iterate_pairs(Iteration::ForAll, |x, y| get(&x, key).equals(&get(&y, key)).implies(&x.equals(&y))),
            Atom::Subset(whole, part) => get(this, whole).includes_all(&get(this, part)),
            Atom::Compare(a, op, b) => a.expression(metamodel, this).binary(op, &b.expression(metamodel, this)),
            Atom::Undefined(attribute) => get(this, attribute).is_undefined(),
            Atom::IncludesSelf(reference) => get(this, reference).includes(this),
            Atom::HasType(reference, class) => each(reference, &|x| x.is_kind_of(class)),
            Atom::Flag(attribute) => get(this, attribute),
            Atom::SelfIs(class) => this.is_kind_of(class),
        }
    }

    /// The class that it names, if any.
    pub(super) fn class(self) -> Option<ClassId> {
        match self {
            Atom::HasType(_, class) | Atom::SelfIs(class) => Some(class),
            Atom::Compare(Term::Instances(class), ..) | Atom::Compare(.., Term::Instances(class)) => Some(class),
            _ => None,
        }
    }

    /// The attributes and references that it names.
    pub(super) fn features_mut(&mut self) -> impl Iterator<Item = &mut FeatureId> {
        fn of(term: &mut Term) -> Option<&mut FeatureId> {
            if let Term::Feature(feature) = term { Some(feature) } else { None }
        }
        let features = match self {
            Atom::LeadsBack(a, b) | Atom::UniqueKey(a, b) | Atom::Subset(a, b) => [Some(a), Some(b)],
            Atom::Acyclic(a) | Atom::Undefined(a) | Atom::IncludesSelf(a) | Atom::Flag(a) => [Some(a), None],
            Atom::HasType(a, _) => [Some(a), None],
            Atom::Compare(a, _, b) => [of(a), of(b)],
            Atom::SelfIs(_) => [None, None],
        };
        features.into_iter().flatten()
    }
}

/// What may be named in a rule.
pub(super) struct Vocabulary<'a> {
    pub(super) metamodel: &'a Metamodel,
    /// Whether a feature's value can be known.
    pub(super) is_readable: &'a dyn Fn(FeatureId) -> bool,
    /// The constants to compare a numeric attribute with.
    pub(super) constants: &'a dyn Fn(FeatureId) -> Vec<i64>,
}

impl Vocabulary<'_> {
    pub(super) fn features(&self, class: ClassId) -> impl Iterator<Item = FeatureId> + Clone {
        self.metamodel.layout(class).features.iter().copied().filter(|&feature| (self.is_readable)(feature))
    }

    fn subclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        // Every class is below `EObject`, those of Ecore itself included.
        let below = self.metamodel.layout(class).descendants.iter().copied();
        below.filter(move |&other| other != class && Some(class) != self.metamodel.top())
    }

    /// Every instance of every pattern in `context`, each with its pattern's number.
    pub(super) fn instances(&self, context: ClassId) -> Vec<(u8, Atom)> {
        let mut found = Vec::new();
        let mut add = |pattern, atom| found.push((pattern, atom));
        for feature in self.features(context) {
            match self.metamodel[feature].ty.class() {
                Some(target) => self.on_reference(context, feature, target, &mut add),
                None if self.metamodel[feature].is_many() => {}
                None => self.on_attribute(feature, &mut add),
            }
            self.on_number(context, feature, &mut add);
        }
        self.subclasses(context).for_each(|class| add(18, Atom::SelfIs(class)));
        add(19, Atom::Compare(Term::Instances(context), BinaryOp::Equal, Term::Number(1)));
        found
    }

    fn on_reference(&self, context: ClassId, reference: FeatureId, target: ClassId, add: &mut impl FnMut(u8, Atom)) {
        let metamodel = self.metamodel;
        let may_hold =
            |feature: FeatureId, class| metamodel[feature].ty.class().is_some_and(|ty| self.related(ty, class));
        let (many, recursive) = (metamodel[reference].is_many(), may_hold(reference, context));
        if recursive && metamodel.has_feature(target, reference) {
            add(1, Atom::Acyclic(reference));
        }
        match (recursive, many) {
            (true, true) => add(13, Atom::IncludesSelf(reference)),
            (true, false) => add(14, Atom::Compare(Term::Feature(reference), BinaryOp::NotEqual, Term::This)),
            (false, _) => {}
        }
        for next in self.features(target) {
            if many && !metamodel[next].is_many() {
                add(3, Atom::UniqueKey(reference, next));
            }
            let pattern = match (many, metamodel[next].is_many(), recursive) {
                _ if !may_hold(next, context) => continue,
                (true, false, true) => 2,
                (true, true, true) => 4,
                (false, false, _) => 9,
                (true, false, false) => 10,
                _ => continue,
            };
            add(pattern, Atom::LeadsBack(reference, next));
        }
        let parts = self.features(context).filter(|&part| many && part != reference && metamodel[part].is_many());
        parts.filter(|&part| may_hold(part, target)).for_each(|part| add(5, Atom::Subset(reference, part)));
        self.subclasses(target).for_each(|class| add(15, Atom::HasType(reference, class)));
    }

    fn related(&self, a: ClassId, b: ClassId) -> bool {
        self.metamodel.conforms(a, b) || self.metamodel.conforms(b, a)
    }

    fn on_attribute(&self, attribute: FeatureId, add: &mut impl FnMut(u8, Atom)) {
        add(12, Atom::Undefined(attribute));
        match Type::of_feature(self.metamodel, attribute) {
            Type::Boolean => add(16, Atom::Flag(attribute)),
            Type::Enum(enumeration) => {
                for &literal in &self.metamodel[enumeration].literals {
                    for &op in &COMPARISONS[..2] {
                        add(11, Atom::Compare(Term::Feature(attribute), op, Term::Literal(literal)));
                    }
                }
            }
            _ => {}
        }
    }

    /// The comparisons of a size, or of a numeric attribute, with a constant and with another of its sort.
    fn on_number(&self, context: ClassId, feature: FeatureId, add: &mut impl FnMut(u8, Atom)) {
        let (term, many) = (Term::Feature(feature), self.metamodel[feature].is_many());
        if !term.is_number(self.metamodel) {
            return;
        }
        let (pattern, constants) = if many { (8, SMALL_NUMBERS.to_vec()) } else { (11, (self.constants)(feature)) };
        for constant in constants {
            COMPARISONS.iter().for_each(|&op| add(pattern, Atom::Compare(term, op, Term::Number(constant))));
        }
        let (pattern, op) = if many { (7, BinaryOp::Equal) } else { (17, BinaryOp::NotEqual) };
        let peers = self.features(context).filter(|&other| other > feature && self.metamodel[other].is_many() == many);
        for other in peers.map(Term::Feature).filter(|other| other.is_number(self.metamodel)) {
            add(pattern, Atom::Compare(term, op, other));
        }
    }
}
