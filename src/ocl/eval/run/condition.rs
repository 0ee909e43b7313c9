//! Plans as conditions.

use super::atom::Seen;
use super::stream::{Flow, Whole};
use super::{Item, Run, Scope, truth_of};
use crate::ecore::FeatureId;
use crate::model::{Datum, ObjectId};
use crate::ocl::eval::plan::{Access, Loop, Plan};
use crate::ocl::value::Distinct;
use crate::ocl::{BinaryOp, Truth, Type, Value, library};

impl<'m> Run<'_, 'm> {
    /// Each arm is one call in tail position, so that this is a mere jump, and each callee has a small frame.
    pub(in crate::ocl::eval) fn truth(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Truth {
        match plan {
            Plan::Not(operand) => self.not(operand, scope),
            Plan::Logic(op, sides) => self.logic(*op, sides, scope),
            Plan::Compare(op, sides) => self.compare(*op, sides, scope),
            Plan::CompareSimple(op, sides) => self.compare_simple(*op, sides, scope),
            Plan::SizeIs(source, op, bound) => self.size_is(source, *op, *bound, scope),
            Plan::Attribute(access) => self.flag(access, scope),
            Plan::IsInstance(source, ty, exactly) => self.has_type(source, ty, *exactly, scope),
            Plan::Includes(sides, wanted) => self.includes(sides, *wanted, scope),
            Plan::Quantify(each, all) => self.quantify(each, *all, scope),
            Plan::IsUnique(each) => self.is_unique(each, scope),
            _ => self.other_truth(plan, scope),
        }
    }

    /// The body of a loop on one element. The commonest body, a test of its class, is spared a call.
    #[inline(always)]
    pub(super) fn test(&self, each: &Loop, item: Item<'_, 'm>, scope: &Scope<'_, 'm>) -> Truth {
        match (each.kind_test, item) {
            (Some(class), Item::Object(object)) => self.model.is_kind_of(object, class).into(),
            _ => self.truth(&each.body, &scope.with(item)),
        }
    }

    #[inline(never)]
    fn other_truth(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Truth {
        match plan {
            Plan::Let(parts) => self.declaring(&parts[0], scope, |scope| self.truth(&parts[1], scope)),
            Plan::If(parts) => self.branch(parts, scope).map_or(Truth::Invalid, |branch| self.truth(branch, scope)),
            Plan::IsUndefined(source) => {
                self.lend(source, scope, |item| Some(matches!(item, Item::Other(Value::Null)))).unwrap_or(true).into()
            }
            Plan::IsSet(source, feature) => self.is_set(source, *feature, scope).into(),
            Plan::IsInvalid(source) => self.value(source, scope).is_none().into(),
            Plan::IncludesEach(sides, all) => self.includes_each(sides, *all, scope).into(),
            Plan::One(each) => self.one(each, scope).into(),
            _ => truth_of(self.value(plan, scope)),
        }
    }

    #[inline(never)]
    fn not(&self, operand: &Plan, scope: &Scope<'_, 'm>) -> Truth {
        !self.truth(operand, scope)
    }

    #[inline(never)]
    fn logic(&self, op: BinaryOp, [left, right]: &[Plan; 2], scope: &Scope<'_, 'm>) -> Truth {
        match (op, self.truth(left, scope)) {
            (BinaryOp::And, Truth::False) => Truth::False,
            (BinaryOp::Or, Truth::True) | (BinaryOp::Implies, Truth::False) => Truth::True,
            (BinaryOp::And | BinaryOp::Implies, Truth::True) | (BinaryOp::Or, Truth::False) => self.truth(right, scope),
            (BinaryOp::And, left) => left.and(self.truth(right, scope)),
            (BinaryOp::Or, left) => left.or(self.truth(right, scope)),
            (BinaryOp::Implies, left) => left.implies(self.truth(right, scope)),
            (_, left) => left.xor(self.truth(right, scope)),
        }
    }

    #[inline(never)]
    fn compare_simple(&self, op: BinaryOp, sides: &[Plan; 2], scope: &Scope<'_, 'm>) -> Truth {
        let quick = self.atom(&sides[0], scope).compare(op, self.atom(&sides[1], scope));
        quick.unwrap_or_else(|| self.compare(op, sides, scope))
    }

    #[inline(never)]
    fn compare(&self, op: BinaryOp, [left, right]: &[Plan; 2], scope: &Scope<'_, 'm>) -> Truth {
        Truth::from(self.lend(left, scope, |left| {
            self.lend(right, scope, |right| match (left, right, op) {
                (Item::Other(left), Item::Other(right), _) => library::compare(op, left, right),
                (_, _, BinaryOp::Equal) => Some(left.equals(right)),
                (_, _, BinaryOp::NotEqual) => Some(!left.equals(right)),
                _ => None,
            })
        }))
    }

    #[inline(never)]
    fn size_is(&self, source: &Plan, op: BinaryOp, bound: usize, scope: &Scope<'_, 'm>) -> Truth {
        self.size(source, bound + 1, scope).map(|size| op.accepts(size.cmp(&bound))).into()
    }

    #[inline(never)]
    fn flag(&self, access: &Access, scope: &Scope<'_, 'm>) -> Truth {
        match self.datum(access, scope) {
            Some(Datum::Bool(value)) => value.into(),
            Some(Datum::Null) => Truth::Null,
            _ => Truth::Invalid,
        }
    }

    fn is_set(&self, source: &Plan, feature: FeatureId, scope: &Scope<'_, 'm>) -> Option<bool> {
        let (model, declared) = (self.model, &self.model.metamodel()[feature]);
        let object = self.object(source, scope).filter(|&object| model.is_kind_of(object, declared.owner))?;
        Some(if declared.is_reference() || declared.is_many() {
            model.count(object, feature) > 0
        } else {
            model.is_set(object, feature)
        })
    }

    #[inline(never)]
    fn has_type(&self, source: &Plan, ty: &Type, exactly: bool, scope: &Scope<'_, 'm>) -> Truth {
        self.lend(source, scope, |item| Some(self.is_instance(item, ty, exactly))).into()
    }

    #[inline(always)]
    pub(super) fn is_instance(&self, item: Item<'_, 'm>, ty: &Type, exactly: bool) -> bool {
        match (item, ty) {
            (Item::Object(object), Type::Class(class)) if exactly => self.model.class_of(object) == *class,
            (Item::Object(object), Type::Class(class)) => self.model.is_kind_of(object, *class),
            (Item::Object(object), _) => library::is_instance(self.model, &Value::Object(object), ty, exactly),
            (Item::Other(value), _) => library::is_instance(self.model, value, ty, exactly),
        }
    }

    /// `forAll` is an `and` of its bodies, and `exists` an `or`.
    #[inline(never)]
    fn quantify(&self, each: &Loop, all: bool, scope: &Scope<'_, 'm>) -> Truth {
        let (neutral, mut result) = (Truth::from(all), Truth::from(all));
        let walked = self.each(
            &each.source,
            scope,
            #[inline(always)]
            |item| match self.test(each, item, scope) {
                truth if truth == neutral => Some(Flow::More),
                truth => {
                    result = if all { result.and(truth) } else { result.or(truth) };
                    Flow::until(result == !neutral)
                }
            },
        );
        walked.map_or(Truth::Invalid, |_| result)
    }

    fn one(&self, each: &Loop, scope: &Scope<'_, 'm>) -> Option<bool> {
        let mut found = 0;
        self.each(
            &each.source,
            scope,
            #[inline(always)]
            |item| {
                found += usize::from(self.test(each, item, scope).as_bool()?);
                Flow::until(found > 1)
            },
        )?;
        Some(found == 1)
    }

    #[inline(never)]
    fn is_unique(&self, each: &Loop, scope: &Scope<'_, 'm>) -> Truth {
        if each.body.is_simple() && each.source.is_simple() {
            let mut seen = Seen::new();
            if let Some(is_unique) = self.all(
                each,
                scope,
                #[inline(always)]
                |scope| Some(seen.insert(self.atom(&each.body, scope).known()?)),
            ) {
                return is_unique.into();
            }
        }
        let mut seen = Distinct::default();
        self.all(each, scope, |scope| Some(seen.insert(self.value(&each.body, scope)?))).into()
    }

    /// Whether `test` passes in each round of a loop. The first that fails or is invalid ends it.
    #[inline(always)]
    fn all(
        &self,
        each: &Loop,
        scope: &Scope<'_, 'm>,
        mut test: impl FnMut(&Scope<'_, 'm>) -> Option<bool>,
    ) -> Option<bool> {
        let mut passes = true;
        self.each(
            &each.source,
            scope,
            #[inline(always)]
            |item| {
                passes = test(&scope.with(item))?;
                Flow::until(!passes)
            },
        )?;
        Some(passes)
    }

    #[inline(never)]
    fn includes(&self, [source, item]: &[Plan; 2], wanted: bool, scope: &Scope<'_, 'm>) -> Truth {
        let found = match self.simple_object(item, scope) {
            Some(object) => self.position(source, Item::Object(object), scope),
            None => self.lend_computed(item, scope, |item| self.position(source, item, scope)),
        };
        found.map(|position| position.is_some() == wanted).into()
    }

    /// The object in a variable or at the end of a reference. For all else, the caller takes the general way.
    #[inline(always)]
    fn simple_object(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Option<ObjectId> {
        match plan {
            Plan::Variable(index) => self.variable(*index, scope)?.as_object(),
            Plan::Link(access) if matches!(*access.source, Plan::Variable(_)) => self.link(access, scope)?,
            _ => None,
        }
    }

    fn includes_each(&self, [source, others]: &[Plan; 2], all: bool, scope: &Scope<'_, 'm>) -> Option<bool> {
        self.whole(source, scope, |source| {
            self.whole(others, scope, |others| {
                // `excludesAll` can search either side, and a computed collection has a table.
                let swaps = !all && matches!((source, others), (Whole::Stored(_), Whole::Computed(_)));
                let (searched, items) = if swaps { (others, source) } else { (source, others) };
                let test = |item: Item<'_, 'm>| Flow::until(self.position_in(searched, item).is_some() != all);
                Some(self.feed_whole(items, test)? == Flow::More)
            })
        })
    }
}
