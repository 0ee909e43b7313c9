//! Plans as conditions.

use super::stream::Flow;
use super::{Item, Run, Scope, truth_of};
use crate::model::Datum;
use crate::ocl::eval::plan::{Loop, Plan};
use crate::ocl::value::Distinct;
use crate::ocl::{BinaryOp, Truth, Type, Value, library};

impl<'m> Run<'_, 'm> {
    pub(in crate::ocl::eval) fn truth(&self, plan: &Plan, scope: &Scope<'_, 'm>) -> Truth {
        match plan {
            Plan::Not(operand) => !self.truth(operand, scope),
            Plan::Logic(op, sides) => self.logic(*op, sides, scope),
            Plan::Compare(op, sides) => self.compare(*op, sides, scope).into(),
            Plan::SizeIs(source, op, bound) => {
                self.size(source, bound + 1, scope).map(|size| op.accepts(size.cmp(bound))).into()
            }
            Plan::Attribute(access) => match self.datum(access, scope) {
                Some(Datum::Bool(value)) => value.into(),
                Some(Datum::Null) => Truth::Null,
                _ => Truth::Invalid,
            },
            Plan::IsInstance(source, ty, exactly) => {
                self.lend(source, scope, |item| Some(self.is_instance(item, ty, *exactly))).into()
            }
            Plan::Quantify(each, all) => self.quantify(each, *all, scope),
            _ => self.other_truth(plan, scope),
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
            Plan::IsInvalid(source) => self.value(source, scope).is_none().into(),
            Plan::Includes(parts) => self.includes(parts, scope).into(),
            Plan::IncludesEach(sides, all) => self.includes_each(sides, *all, scope).into(),
            Plan::One(each) => self.one(each, scope).into(),
            Plan::IsUnique(each) => self.is_unique(each, scope).into(),
            _ => truth_of(self.value(plan, scope)),
        }
    }

    #[inline(always)]
    fn logic(&self, op: BinaryOp, [left, right]: &[Plan; 2], scope: &Scope<'_, 'm>) -> Truth {
        match (op, self.truth(left, scope)) {
            (BinaryOp::And, Truth::False) => Truth::False,
            (BinaryOp::Or, Truth::True) | (BinaryOp::Implies, Truth::False) => Truth::True,
            (BinaryOp::And, left) => left.and(self.truth(right, scope)),
            (BinaryOp::Or, left) => left.or(self.truth(right, scope)),
            (BinaryOp::Implies, left) => left.implies(self.truth(right, scope)),
            (_, left) => left.xor(self.truth(right, scope)),
        }
    }

    #[inline(never)]
    fn compare(&self, op: BinaryOp, [left, right]: &[Plan; 2], scope: &Scope<'_, 'm>) -> Option<bool> {
        self.lend(left, scope, |left| {
            self.lend(right, scope, |right| match (left, right, op) {
                (Item::Other(left), Item::Other(right), _) => library::compare(op, left, right),
                (_, _, BinaryOp::Equal) => Some(left.equals(right)),
                (_, _, BinaryOp::NotEqual) => Some(!left.equals(right)),
                _ => None,
            })
        })
    }

    #[inline(always)]
    pub(super) fn is_instance(&self, item: Item<'_, 'm>, ty: &Type, exactly: bool) -> bool {
        match (item, ty) {
            (Item::Object(object), Type::Class(class)) if exactly => self.model.class_of(object) == *class,
            (Item::Object(object), Type::Class(class)) => self.model.is_kind_of(object, *class),
            _ => library::is_instance(self.model, &item.to_value(), ty, exactly),
        }
    }

    /// `forAll` is an `and` of its bodies, and `exists` an `or`.
    #[inline(never)]
    fn quantify(&self, each: &Loop, all: bool, scope: &Scope<'_, 'm>) -> Truth {
        let (mut result, decided) = (Truth::from(all), Truth::from(!all));
        let walked = self.each(&each.source, scope, |item| {
            let truth = self.truth(&each.body, &scope.with(item));
            result = if all { result.and(truth) } else { result.or(truth) };
            Flow::until(result == decided)
        });
        walked.map_or(Truth::Invalid, |_| result)
    }

    fn one(&self, each: &Loop, scope: &Scope<'_, 'm>) -> Option<bool> {
        let mut found = 0;
        self.each(&each.source, scope, |item| {
            found += usize::from(self.truth(&each.body, &scope.with(item)).as_bool()?);
            Flow::until(found > 1)
        })?;
        Some(found == 1)
    }

    fn is_unique(&self, each: &Loop, scope: &Scope<'_, 'm>) -> Option<bool> {
        let (mut seen, mut is_unique) = (Distinct::default(), true);
        self.each(&each.source, scope, |item| {
            is_unique = seen.insert(self.value(&each.body, &scope.with(item))?);
            Flow::until(!is_unique)
        })?;
        Some(is_unique)
    }

    fn includes(&self, [item, source]: &[Plan; 2], scope: &Scope<'_, 'm>) -> Option<bool> {
        self.lend(item, scope, |item| Some(self.position(source, item, &scope.with(item))?.is_some()))
    }

    fn includes_each(&self, [source, others]: &[Plan; 2], all: bool, scope: &Scope<'_, 'm>) -> Option<bool> {
        self.whole(source, scope, |source| {
            let mut holds = true;
            self.each(others, scope, |item| {
                holds = self.position_in(source, item).is_some() == all;
                Flow::until(!holds)
            })?;
            Some(holds)
        })
    }
}
