//! Simple things that a metamodel allows and a rule might forbid. Those that no valid example does are left to explore.

use crate::ecore::{ClassId, FeatureId, Metamodel, Primitive};
use crate::generate::Finder;
use crate::ocl::{BinaryOp, Expr, Iteration, TypeOp};

/// A condition, and the chance that it is a rule before any example is seen.
pub(super) struct Habit {
    pub context: ClassId,
    pub body: Expr,
    pub prior: f64,
}

/// Beyond this many subclasses, what they inherit is only explored for the class that declares it.
const FEW_SUBCLASSES: usize = 12;

pub(super) fn habits(finder: &Finder) -> Vec<Habit> {
    let metamodel = finder.metamodel();
    let mut list = List { metamodel, finder, habits: Vec::new() };
    for &class in finder.classes() {
        list.add(class, 0.02, Expr::this(class).type_call(TypeOp::IsTypeOf, class).not());
    }
    for feature in metamodel.features().filter(|&feature| finder.can_set(feature)) {
        let owner = metamodel[feature].owner;
        let classes = list.classes(owner);
        if classes.is_empty() {
            continue;
        }
        if metamodel[feature].is_reference() {
            list.reference(feature);
            let contexts = if classes.len() <= FEW_SUBCLASSES { classes } else { vec![owner] };
            contexts.into_iter().for_each(|class| list.links(class, feature));
        } else {
            list.attribute(feature);
        }
    }
    list.habits
}

fn is_there(value: &Expr) -> Expr {
    if value.ty().is_collection() { value.not_empty() } else { value.differs(&Expr::null()) }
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

    /// That `condition` holds of each value that `feature` has.
    fn each(&self, class: ClassId, feature: FeatureId, condition: impl FnOnce(Expr) -> Expr) -> Expr {
        let (declared, value) = (&self.metamodel[feature], Expr::this(class).navigate(self.metamodel, feature));
        match declared.multiplicity.lower {
            _ if declared.is_many() => value.iterate(Iteration::ForAll, condition),
            0 if declared.default.is_null() => is_there(&value).implies(&condition(value)),
            _ => condition(value),
        }
    }

    /// How many targets the objects of one class have, and of which classes.
    fn links(&mut self, class: ClassId, reference: FeatureId) {
        let (declared, targets) = (&self.metamodel[reference], Expr::this(class).navigate(self.metamodel, reference));
        if self.metamodel.is_container(reference) {
            return;
        }
        if declared.multiplicity.lower == 0 {
            self.add(class, 0.15, is_there(&targets));
            self.add(class, 0.04, is_there(&targets).negated());
        }
        if declared.is_many() {
            let size = |op, size| targets.size().binary(op, &Expr::integer(size));
            self.add(class, 0.04, size(BinaryOp::NotEqual, 1));
            self.add(class, 0.08, size(BinaryOp::LessOrEqual, 1));
            self.add(class, 0.02, size(BinaryOp::LessOrEqual, 3));
        }
        let kinds = declared.ty.class().map_or(Vec::new(), |ty| self.classes(ty));
        for &kind in kinds.iter().filter(|_| (2..=FEW_SUBCLASSES).contains(&kinds.len())) {
            let is_one = |target: Expr| target.type_call(TypeOp::IsTypeOf, kind);
            self.add(class, 0.03, self.each(class, reference, |target| is_one(target).not()));
            if declared.is_many() && self.classes(declared.owner).len() == 1 {
                let count = targets.iterate(Iteration::Select, is_one).size();
                self.add(class, 0.04, count.binary(BinaryOp::LessOrEqual, &Expr::integer(1)));
                self.add(class, 0.03, targets.iterate(Iteration::Exists, is_one));
            }
        }
    }

    /// Loops, cycles, and targets that are alike.
    fn reference(&mut self, reference: FeatureId) {
        let (metamodel, declared) = (self.metamodel, &self.metamodel[reference]);
        let (owner, Some(ty)) = (declared.owner, declared.ty.class()) else { return };
        let this = Expr::this(owner);
        let targets = this.navigate(metamodel, reference);
        if !declared.containment && !metamodel.is_container(reference) && metamodel.conforms(ty, owner) {
            self.add(owner, 0.2, if declared.is_many() { targets.excludes(&this) } else { targets.differs(&this) });
            let all = targets.iterate(Iteration::Closure, |target| target.navigate(metamodel, reference));
            self.add(owner, 0.2, all.excludes(&this));
        }
        let is_key = |&&key: &&FeatureId| !metamodel[key].is_many() && Some(key) != declared.opposite;
        let keys = metamodel.layout(ty).features.iter().filter(is_key).filter(|_| declared.is_many());
        for &key in keys.filter(|&&key| self.finder.can_set(key) && !metamodel[key].is_id) {
            let is_name = declared.containment && metamodel.primitive(key) == Some(Primitive::String);
            let unique = targets.iterate(Iteration::IsUnique, |target| target.navigate(metamodel, key));
            self.add(owner, if is_name { 0.2 } else { 0.02 }, unique);
        }
    }

    /// Values that are missing, empty, or at the edge of their range.
    fn attribute(&mut self, attribute: FeatureId) {
        let (metamodel, declared) = (self.metamodel, &self.metamodel[attribute]);
        let (owner, value) = (declared.owner, Expr::this(declared.owner).navigate(metamodel, attribute));
        if declared.multiplicity.lower == 0 && declared.default.is_null() {
            self.add(owner, 0.15, is_there(&value));
        }
        if declared.is_many() {
            return;
        }
        if value.ty().is_number() {
            let bounds =
                [(0.2, BinaryOp::GreaterOrEqual, 0), (0.12, BinaryOp::Greater, 0), (0.05, BinaryOp::Less, 100)];
            for (prior, op, bound) in bounds {
                self.add(owner, prior, self.each(owner, attribute, |value| value.binary(op, &Expr::integer(bound))));
            }
        }
        let Some(data_type) = declared.ty.data_type().map(|id| &metamodel[id]) else { return };
        let values = match data_type.primitive {
            Primitive::String => return self.add(owner, 0.12, value.differs(&Expr::string(""))),
            Primitive::Boolean => vec![Expr::boolean(true), Expr::boolean(false)],
            _ => data_type.literals.iter().map(|&literal| Expr::enum_literal(metamodel, literal)).collect(),
        };
        values.iter().for_each(|never| self.add(owner, 0.02, value.differs(never)));
    }
}
