//! Plain things that a metamodel allows and a rule might forbid.
//!
//! The learner can only propose rules about what some example shows. These say what no example has shown yet, and so
//! what is left to try. A prior is about how often people write such a rule where they could.

mod pairs;

use crate::ecore::{ClassId, FeatureId, Metamodel, Primitive};
use crate::generate::Finder;
use crate::learn::search::is_learnable;
use crate::ocl::{BinaryOp, Expr, Iteration, Op};

/// A condition, and the chance that it is a rule before any example is seen.
pub(super) struct Habit {
    pub context: ClassId,
    pub body: Expr,
    pub prior: f64,
}

/// Beyond this many subclasses, what they inherit is only explored for the class that declares it.
const FEW_SUBCLASSES: usize = 12;
/// Of a large metamodel's habits, only the likeliest are kept.
const MOST_HABITS: usize = 3000;

pub(super) fn habits(finder: &Finder) -> Vec<Habit> {
    let metamodel = finder.metamodel();
    let mut list = List { metamodel, finder, habits: Vec::new() };
    for class in metamodel.classes() {
        let classes = list.classes(class);
        if classes.is_empty() || Some(class) == metamodel.top() {
            continue;
        }
        for feature in list.features(class).into_iter().filter(|&feature| metamodel[feature].owner == class) {
            if !metamodel[feature].is_reference() {
                list.attribute(feature);
                continue;
            }
            list.reference(feature);
            list.links(class, feature, if classes.len() > 1 { 0.4 } else { 1.0 });
            for &heir in metamodel.layout(class).descendants.iter().filter(|&&heir| heir != class) {
                match list.classes(heir).len() {
                    0 => {}
                    _ if classes.len() > FEW_SUBCLASSES => {}
                    count => list.links(heir, feature, if count > 1 { 0.4 } else { 1.0 }),
                }
            }
        }
        list.pairs(class);
    }
    list.habits.sort_by(|a, b| b.prior.total_cmp(&a.prior));
    list.habits.truncate(MOST_HABITS);
    list.habits
}

/// Plain conditions on the objects of `class`, to which a rule might be confined, each with how readily that is done.
pub(super) fn conditions(finder: &Finder, class: ClassId) -> Vec<(f64, Expr)> {
    let list = List { metamodel: finder.metamodel(), finder, habits: Vec::new() };
    let facts = list.facts(class).into_iter();
    let mut found: Vec<_> =
        facts.map(|fact| (fact.weight * if fact.is_state { 1.0 } else { 0.2 }, fact.claim)).collect();
    for feature in list.features(class).into_iter().filter(|&feature| !list.may_lack(feature)) {
        let value = list.own(class, feature);
        found.extend(
            [10, 50]
                .map(|limit| (0.3, bound(&value, BinaryOp::Less, limit)))
                .into_iter()
                .filter(|_| value.ty().is_number()),
        );
    }
    found.into_iter().flat_map(|(weight, fact)| [(weight / 2.0, fact.negated()), (weight, fact)]).collect()
}

fn is_there(value: &Expr) -> Expr {
    if value.ty().is_collection() { value.not_empty() } else { value.differs(&Expr::null()) }
}

fn bound(value: &Expr, op: BinaryOp, constant: i64) -> Expr {
    value.binary(op, &Expr::integer(constant))
}

struct List<'a> {
    metamodel: &'a Metamodel,
    finder: &'a Finder,
    habits: Vec<Habit>,
}

impl List<'_> {
    fn add(&mut self, context: ClassId, prior: f64, body: Expr) {
        self.habits.push(Habit { context, body, prior });
    }

    fn classes(&self, ancestor: ClassId) -> Vec<ClassId> {
        self.finder.classes().iter().copied().filter(|&class| self.metamodel.conforms(class, ancestor)).collect()
    }

    /// The features of `class` that a question can vary and a rule may read.
    fn features(&self, class: ClassId) -> Vec<FeatureId> {
        let features = self.metamodel.layout(class).features.iter().copied();
        features.filter(|&feature| self.finder.can_set(feature) && is_learnable(self.metamodel, feature)).collect()
    }

    fn own(&self, class: ClassId, feature: FeatureId) -> Expr {
        Expr::this(class).navigate(self.metamodel, feature)
    }

    /// Whether an object can be without a value of `feature`.
    fn may_lack(&self, feature: FeatureId) -> bool {
        self.metamodel[feature].multiplicity.lower == 0 && self.metamodel[feature].default.is_null()
    }

    /// That `condition` holds of each value that `feature` has.
    fn each(&self, class: ClassId, feature: FeatureId, condition: impl FnOnce(Expr) -> Expr) -> Expr {
        let value = self.own(class, feature);
        match self.may_lack(feature) {
            _ if self.metamodel[feature].is_many() => value.iterate(Iteration::ForAll, condition),
            true => is_there(&value).implies(&condition(value)),
            false => condition(value),
        }
    }

    /// The ways to single out objects of `class` by a flag or a choice of their own.
    fn states(&self, class: ClassId) -> Vec<Expr> {
        let is_single = |&feature: &FeatureId| !self.metamodel[feature].is_many() && !self.may_lack(feature);
        let of = |attribute: FeatureId| {
            let (value, data_type) =
                (self.own(class, attribute), &self.metamodel[self.metamodel[attribute].ty.data_type()?]);
            let is = |&literal| value.equals(&Expr::enum_literal(self.metamodel, literal));
            let choices = data_type.literals.iter().take(FEW_SUBCLASSES).map(is).collect();
            Some(if data_type.primitive == Primitive::Boolean { vec![value] } else { choices })
        };
        self.features(class).into_iter().filter(is_single).filter_map(of).flatten().collect()
    }

    /// How many targets the objects of one class have, and of which sort.
    fn links(&mut self, class: ClassId, reference: FeatureId, weight: f64) {
        use BinaryOp::*;
        let (declared, targets) = (&self.metamodel[reference], self.own(class, reference));
        let Some(ty) = declared.ty.class().filter(|_| !self.metamodel.is_container(reference)) else { return };
        // Subclasses often exist to narrow what they inherit. Else a feature that must stay empty would have no use.
        let is_inherited = class != declared.owner;
        if self.may_lack(reference) {
            self.add(class, weight * 0.1, is_there(&targets));
            if is_inherited {
                self.add(class, weight * 0.05, is_there(&targets).negated());
            }
        }
        if declared.is_many() {
            let narrowing = if is_inherited { 0.06 } else { 0.015 };
            let sizes = [
                (narrowing, Equal, 1),
                (narrowing, GreaterOrEqual, 2),
                (0.04, LessOrEqual, 1),
                (0.006, LessOrEqual, 2),
                (0.006, LessOrEqual, 5),
            ];
            for (prior, op, size) in sizes {
                self.add(class, weight * prior, bound(&targets.size(), op, size));
            }
        }
        let is_below = |&kind: &ClassId| kind != ty && !self.classes(kind).is_empty();
        let kinds = self.metamodel.layout(ty).descendants.iter().copied().filter(is_below);
        let mut sorts: Vec<_> = kinds.map(|kind| Expr::this(ty).is_kind_of(kind)).collect();
        sorts.extend(if is_inherited { Vec::new() } else { self.states(ty) });
        let share = weight / (sorts.len() as f64).max(2.0);
        // What a containment may never hold has no place at all.
        let exclusion = if declared.containment { 0.005 } else { 0.08 };
        for sort in sorts.iter().take(2 * FEW_SUBCLASSES) {
            let is_one = |target: Expr| sort.replace_self(&target);
            self.add(class, share * exclusion, self.each(class, reference, is_one));
            self.add(class, share * exclusion, self.each(class, reference, |target| is_one(target).negated()));
            if declared.is_many() {
                let count = targets.iterate(Iteration::Select, is_one).size();
                self.add(class, share * 0.05, bound(&count, LessOrEqual, 1));
                self.add(class, share * 0.04, targets.iterate(Iteration::Exists, is_one));
                self.add(class, share * 0.03, targets.iterate(Iteration::One, is_one));
            }
        }
    }

    /// Loops, cycles, and targets that are alike.
    fn reference(&mut self, reference: FeatureId) {
        let (metamodel, declared) = (self.metamodel, &self.metamodel[reference]);
        let (owner, Some(ty)) = (declared.owner, declared.ty.class()) else { return };
        let (this, targets) = (Expr::this(owner), self.own(owner, reference));
        if !declared.containment && !metamodel.is_container(reference) && metamodel.conforms(ty, owner) {
            self.add(owner, 0.1, if declared.is_many() { targets.excludes(&this) } else { targets.differs(&this) });
            let all = targets.iterate(Iteration::Closure, |target| target.navigate(metamodel, reference));
            self.add(owner, 0.15, all.excludes(&this));
        }
        let is_key =
            |&key: &FeatureId| !metamodel[key].is_many() && !metamodel[key].is_id && Some(key) != declared.opposite;
        for key in self.features(ty).into_iter().filter(is_key).filter(|_| declared.is_many()) {
            let prior = match metamodel.primitive(key) {
                Some(Primitive::String) if declared.containment => 0.15,
                Some(Primitive::Boolean | Primitive::Enum) => 0.002,
                _ => 0.015,
            };
            self.add(owner, prior, targets.iterate(Iteration::IsUnique, |target| target.navigate(metamodel, key)));
        }
    }

    /// Values that are missing, empty, or at the edge of their range.
    fn attribute(&mut self, attribute: FeatureId) {
        use BinaryOp::*;
        let (metamodel, owner) = (self.metamodel, self.metamodel[attribute].owner);
        let value = self.own(owner, attribute);
        if self.may_lack(attribute) {
            self.add(owner, 0.08, is_there(&value));
        }
        let mut each = |prior, condition: &dyn Fn(Expr) -> Expr| {
            self.add(owner, prior, self.each(owner, attribute, condition));
        };
        if value.ty().is_number() {
            let lower = [(0.08, GreaterOrEqual, 0), (0.08, Greater, 0), (0.005, GreaterOrEqual, 10)];
            let upper =
                [(0.01, LessOrEqual, 10), (0.01, LessOrEqual, 30), (0.02, LessOrEqual, 100), (0.02, LessOrEqual, 1000)];
            for (prior, op, constant) in lower.into_iter().chain(upper) {
                each(prior, &|value| bound(&value, op, constant));
            }
        } else if metamodel.primitive(attribute) == Some(Primitive::String) && !value.ty().is_collection() {
            each(0.06, &|text| text.differs(&Expr::string("")));
            for (op, length) in [(GreaterOrEqual, 3), (GreaterOrEqual, 8), (LessOrEqual, 8), (LessOrEqual, 40)] {
                each(0.004, &|text| bound(&text.call(metamodel, Op::StringSize, []), op, length));
            }
            for pattern in ["[A-Z].*", "[a-z].*", "[A-Z][A-Z0-9_]*", "\\S*"] {
                each(0.004, &|text| text.call(metamodel, Op::Matches, [Expr::string(pattern)]));
            }
        }
    }
}
