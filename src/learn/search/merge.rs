//! Clauses that a person would write as one rule: the two ends of a range, "set and not empty", "one or the other".

use super::grammar::TextTest;
use super::term::{Atom, Clause, Term, Test};
use super::vocabulary::Vocabulary;
use super::wording::Wording;
use crate::ecore::Scalar;
use crate::ocl::{BinaryOp, Expr};

/// One condition that means both clauses, if there is a natural one.
pub fn merge(vocabulary: &Vocabulary, a: &Clause, b: &Clause) -> Option<Expr> {
    (a.class == b.class).then_some(())?;
    let both_ways = |join: fn(&Vocabulary, &Clause, &Clause) -> Option<Expr>| {
        join(vocabulary, a, b).or_else(|| join(vocabulary, b, a))
    };
    both_ways(range).or_else(|| both_ways(filled_in)).or_else(|| both_ways(either))
}

/// The claims of two clauses with the same conditions, and a wording under those.
fn claims<'a>(vocabulary: &'a Vocabulary, a: &'a Clause, b: &'a Clause) -> Option<(Wording<'a>, &'a Test, &'a Test)> {
    let ((wording, a), (other, b)) = (Wording::with_conditions(vocabulary, a), Wording::with_conditions(vocabulary, b));
    (wording.guards == other.guards).then_some((wording, a, b))
}

fn range(vocabulary: &Vocabulary, lower: &Clause, upper: &Clause) -> Option<Expr> {
    use BinaryOp::*;
    let (mut wording, lower, upper) = claims(vocabulary, lower, upper)?;
    let Atom::Compare(term, from @ (Greater | GreaterOrEqual), least) = &lower.atom else { return None };
    let Atom::Compare(other, to @ (Less | LessOrEqual), most) = &upper.atom else { return None };
    let (Term::Constant(low), Term::Constant(high)) = (&**least, &**most) else { return None };
    let value = wording.value(term);
    (value == wording.value(other)).then_some(())?;
    let is_whole = *value.ty() == crate::ocl::Type::Integer;
    let only = match (low, high) {
        (Scalar::Int(low), Scalar::Int(high)) if is_whole => {
            Some(low + i64::from(*from == Greater)).filter(|&low| low == high - i64::from(*to == Less))
        }
        _ => None,
    };
    let claim = match only {
        Some(only) => wording.comparison(term, Equal, &Term::integer(only), false),
        None => value.binary(*from, &wording.value(least)).and(&value.binary(*to, &wording.value(most))),
    };
    Some(wording.guarded(claim))
}

fn filled_in(vocabulary: &Vocabulary, set: &Clause, not_empty: &Clause) -> Option<Expr> {
    let (mut wording, set, not_empty) = claims(vocabulary, set, not_empty)?;
    let (Atom::Defined(term), Atom::Text(other, TextTest::Equals(text))) = (&set.atom, &not_empty.atom) else {
        return None;
    };
    (term == other && text.is_empty() && !set.negated && not_empty.negated).then_some(())?;
    let claim = wording.test(set, false).and(&wording.test(not_empty, false));
    Some(wording.guarded(claim))
}

/// `a or b`, with `not (a and b)`.
fn either(vocabulary: &Vocabulary, some: &Clause, not_both: &Clause) -> Option<Expr> {
    let words = |clause: &Clause, opposite: bool| {
        let unconditional = Clause { class: clause.class, tests: clause.tests[..1].to_vec() };
        let (mut wording, _) = Wording::with_conditions(vocabulary, &unconditional);
        let words: Vec<Expr> = clause.tests.iter().map(|test| wording.test(test, opposite)).collect();
        <[Expr; 2]>::try_from(words).ok().filter(|_| wording.guards.is_empty())
    };
    let ([a, b], denied) = (words(some, false)?, words(not_both, true)?);
    let negations = |clause: &Clause| clause.tests.iter().filter(|test| test.negated).count();
    (denied.contains(&a) && denied.contains(&b) && negations(some) <= negations(not_both)).then(|| a.xor(&b))
}
