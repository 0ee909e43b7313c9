//! A clause as the typed expression that a person would write, with a guard wherever a path may meet `null`.

use std::sync::Arc;

use super::grammar::TextTest;
use super::term::{Atom, Clause, Term, Test};
use super::vocabulary::Vocabulary;
use crate::ecore::{Metamodel, Scalar};
use crate::ocl::{BinaryOp, Expr, Iteration, Op, TypeOp, Value};

/// Words terms and tests about one subject, and gathers the guards that they need.
pub struct Wording<'a> {
    vocabulary: &'a Vocabulary<'a>,
    metamodel: &'a Metamodel,
    subject: Expr,
    /// The conditions so far, without repeats.
    pub guards: Vec<Expr>,
}

/// The condition of a rule.
pub fn word(vocabulary: &Vocabulary, clause: &Clause) -> Expr {
    let (mut wording, claim) = Wording::with_conditions(vocabulary, clause);
    let claim = wording.test(claim, false);
    // "If there is no a, there is a b" is plainer as "there is an a or a b".
    let is_choice = clause.tests.iter().all(|test| is_option(test, &clause.tests[0]));
    let are_alternatives = is_choice || clause.tests.iter().all(|test| is_alternative(test));
    if are_alternatives && clause.tests.len() == wording.guards.len() + 1 {
        let alternatives: Vec<_> = clause.tests.iter().map(|test| wording.test(test, false)).collect();
        return alternatives.into_iter().reduce(|a, b| a.or(&b)).unwrap_or(claim);
    }
    wording.guarded(claim)
}

/// Whether `test` names a value or a class for the term that `first` is about.
fn is_option(test: &Test, first: &Test) -> bool {
    !test.negated
        && matches!(test.atom, Atom::Compare(_, BinaryOp::Equal, _) | Atom::Kind(..))
        && test.atom.first_term() == first.atom.first_term()
}

fn is_alternative(test: &Test) -> bool {
    let is_own = |term: &Arc<Term>| term.own_feature().is_some();
    match &test.atom {
        _ if test.negated => false,
        Atom::Defined(term) | Atom::Flag(term) => is_own(term),
        Atom::Compare(term, BinaryOp::GreaterOrEqual, bound) => {
            matches!(&**term, Term::Count(list) if is_own(list)) && *bound == Term::integer(1)
        }
        _ => false,
    }
}

impl<'a> Wording<'a> {
    /// A wording whose guards are the conditions of `clause`, and the clause's claim.
    pub fn with_conditions<'c>(vocabulary: &'a Vocabulary, clause: &'c Clause) -> (Wording<'a>, &'c Test) {
        let mut wording = Wording {
            vocabulary,
            metamodel: vocabulary.metamodel,
            subject: Expr::this(clause.class),
            guards: Vec::new(),
        };
        let (claim, conditions) = clause.tests.split_last().expect("a clause has a claim");
        conditions.iter().for_each(|condition| wording.assume_failure(condition));
        (wording, claim)
    }

    fn about(&self, subject: Expr) -> Wording<'a> {
        Wording { subject, guards: Vec::new(), ..*self }
    }

    fn guard(&mut self, condition: Expr) {
        if !self.guards.contains(&condition) {
            self.guards.push(condition);
        }
    }

    fn assume_failure(&mut self, test: &Test) {
        let failure = self.test(test, true);
        self.guard(failure);
    }

    /// `guards implies claim`.
    pub fn guarded(mut self, mut claim: Expr) -> Expr {
        if let (false, crate::ocl::ExprKind::Binary(BinaryOp::Implies, more, rest)) =
            (self.guards.is_empty(), claim.clone().kind())
        {
            self.guard(more.clone());
            claim = rest.clone();
        }
        self.all_guards().map_or(claim.clone(), |guards| guards.implies(&claim))
    }

    fn all_guards(self) -> Option<Expr> {
        self.guards.into_iter().reduce(|a, b| a.and(&b))
    }

    /// That `test` fails on `element`.
    fn fails_on(&self, test: &Test, element: Expr) -> Expr {
        let mut wording = self.about(element);
        wording.assume_failure(test);
        wording.all_guards().expect("the failure is a guard")
    }

    /// The term, which may be `null` at its end.
    fn path(&mut self, term: &Term) -> Expr {
        let metamodel = self.metamodel;
        match term {
            Term::Subject => self.subject.clone(),
            Term::Constant(value) => {
                Expr::literal(metamodel, &Value::from(value.map(|text| &**text))).expect("constants have literals")
            }
            Term::Extent(class) => Expr::all_instances(*class),
            Term::Step(source, feature) => {
                let mut source = self.value(source);
                if source.ty().is_collection() && self.vocabulary.is_nullable(*feature) {
                    source =
                        source.iterate(Iteration::Select, |x| x.navigate(metamodel, *feature).differs(&Expr::null()));
                }
                source.navigate(metamodel, *feature)
            }
            Term::Cast(source, class) => {
                let source = self.value(source);
                if source.ty().is_collection() {
                    return source.type_call(TypeOp::SelectByKind, *class);
                }
                self.guard(source.is_kind_of(*class));
                source.as_type(*class)
            }
            Term::Failing(source, test) => self.path(source).iterate(Iteration::Select, |x| self.fails_on(test, x)),
            Term::First(list) | Term::Last(list) => {
                let list = self.path(list);
                self.guard(list.not_empty());
                list.call(metamodel, if let Term::First(_) = term { Op::First } else { Op::Last }, [])
            }
            Term::Closure(path) => self.path(path).iterate(Iteration::Closure, |x| self.about(x).path(path)),
            Term::Count(source) => self.path(&as_filter(source, metamodel)).size(),
            Term::CountDistinct(source) => self.path(source).as_set().size(),
            Term::Sum(source) => self.path(source).call(metamodel, Op::Sum, []),
            Term::Length(source) => self.value(source).call(metamodel, Op::StringSize, []),
            Term::Arithmetic(a, op, b) => self.value(a).binary(*op, &self.value(b)),
        }
    }

    /// The term, guarded against `null`.
    pub fn value(&mut self, term: &Term) -> Expr {
        let value = self.path(term);
        if self.is_nullable(term) {
            self.guard(value.differs(&Expr::null()));
        }
        value
    }

    fn is_nullable(&self, term: &Term) -> bool {
        matches!(term, Term::Step(source, feature) if self.vocabulary.is_nullable(*feature) && !is_many(source, self.metamodel))
    }

    /// The test or, if `opposite`, the statement that it fails. Either holds only under the guards.
    pub fn test(&mut self, test: &Test, opposite: bool) -> Expr {
        let metamodel = self.metamodel;
        let is_denied = test.negated != opposite;
        let atom = match &test.atom {
            Atom::Flag(term) => self.value(term),
            Atom::Defined(term) => self.path(term).differs(&Expr::null()),
            Atom::Kind(term, class) => self.value(term).is_kind_of(*class),
            Atom::Text(term, text) => return self.text(term, text, test.negated, is_denied),
            Atom::Compare(a, op, b) => {
                let op = if is_denied { op.negation().expect("comparisons have negations") } else { *op };
                return self.comparison(a, op, b, test.negated);
            }
            Atom::Each(elements, op, other) => {
                let other = self.value(other);
                self.for_all(elements, &|element| element.binary(*op, &other))
            }
            // No collection holds `null`, so to exclude it needs no guard.
            Atom::Includes(elements, one) if test.negated => self.path(elements).includes(&self.path(one)),
            Atom::Includes(elements, one) => self.path(elements).includes(&self.value(one)),
            Atom::IncludesAll(all, some) => self.path(all).includes_all(&self.path(some)),
            Atom::ExcludesAll(a, b) => self.path(a).excludes_all(&self.path(b)),
            Atom::Unique(elements, keys) => self.unique(elements, keys),
            Atom::Sorted(list, op, key) => {
                let list = self.path(list);
                let index = |element: &Expr| list.call(metamodel, Op::IndexOf, [element.clone()]);
                list.iterate_pairs(Iteration::ForAll, |a, b| {
                    index(&a)
                        .binary(BinaryOp::Less, &index(&b))
                        .implies(&self.of(key, &a).binary(*op, &self.of(key, &b)))
                })
            }
            Atom::Apart { elements, start, op, end } => self.path(elements).iterate_pairs(Iteration::ForAll, |a, b| {
                let is_before = |a: &Expr, b: &Expr| self.of(end, a).binary(*op, &self.of(start, b));
                a.differs(&b).implies(&is_before(&a, &b).or(&is_before(&b, &a)))
            }),
        };
        if is_denied { atom.negated() } else { atom }
    }

    fn of(&self, key: &Term, element: &Expr) -> Expr {
        self.about(element.clone()).path(key)
    }

    pub fn comparison(&mut self, a: &Arc<Term>, op: BinaryOp, b: &Term, must_differ: bool) -> Expr {
        if let Some(plainer) = self.quantifier(a, op, b) {
            return plainer;
        }
        let needs_values = self.about(self.subject.clone()).path(a).ty().is_number() || matches!(b, Term::Constant(_));
        if needs_values {
            return self.value(a).binary(op, &self.value(b));
        }
        let left = if must_differ && self.is_nullable(b) { self.value(a) } else { self.path(a) };
        left.binary(op, &self.path(b))
    }

    /// A size against 0 or 1, in the words that OCL has for it.
    fn quantifier(&mut self, size: &Term, op: BinaryOp, bound: &Term) -> Option<Expr> {
        use BinaryOp::*;
        let Term::Constant(Scalar::Int(bound)) = *bound else { return None };
        if let (Term::Arithmetic(a, Add, b), Equal, 1) = (size, op, bound)
            && let (Term::Count(a), Term::Count(b)) = (&**a, &**b)
            && self.is_nullable(a)
            && self.is_nullable(b)
        {
            return Some(self.path(a).differs(&Expr::null()).xor(&self.path(b).differs(&Expr::null())));
        }
        let Term::Count(counted) = size else { return None };
        let counted = as_filter(counted, self.metamodel);
        Some(match (&*counted, op, bound) {
            (Term::Failing(source, test), LessOrEqual, 0) | (Term::Failing(source, test), Less, 1) => {
                let outer = self.about(self.subject.clone());
                self.for_all(source, &|element| {
                    let mut wording = outer.about(element);
                    let claim = wording.test(test, false);
                    wording.guarded(claim)
                })
            }
            (Term::Failing(source, test), GreaterOrEqual | Equal, 1) | (Term::Failing(source, test), Greater, 0) => {
                let iteration = if op == Equal { Iteration::One } else { Iteration::Exists };
                self.path(source).iterate(iteration, |element| self.fails_on(test, element))
            }
            (_, LessOrEqual | Equal, 0) | (_, Less, 1) => self.path(&counted).is_empty(),
            (_, GreaterOrEqual, 1) | (_, Greater | NotEqual, 0) => self.path(&counted).not_empty(),
            _ => return None,
        })
    }

    /// `claim` of every element, with the collection's last steps and filters moved into the iterator.
    fn for_all(&mut self, elements: &Term, claim: &dyn Fn(Expr) -> Expr) -> Expr {
        let outer = self.about(self.subject.clone());
        match elements {
            Term::Step(source, feature) if is_many(source, self.metamodel) => self.for_all(source, &|element| {
                let mut wording = outer.about(element);
                let next = wording.value(&Term::Step(Arc::new(Term::Subject), *feature));
                wording.guarded(if next.ty().is_collection() {
                    next.iterate(Iteration::ForAll, claim)
                } else {
                    claim(next)
                })
            }),
            Term::Failing(source, test) => self.for_all(source, &|element| {
                let mut wording = outer.about(element.clone());
                wording.assume_failure(test);
                wording.guarded(claim(element))
            }),
            _ => self.path(elements).iterate(Iteration::ForAll, claim),
        }
    }

    fn unique(&mut self, elements: &Term, keys: &[Arc<Term>]) -> Expr {
        let mut elements = self.path(elements);
        let is_optional =
            |key: &&Arc<Term>| key.own_feature().is_some_and(|feature| self.vocabulary.is_ever_unset(feature));
        for key in keys.iter().filter(is_optional) {
            elements = elements.iterate(Iteration::Select, |element| self.of(key, &element).differs(&Expr::null()));
        }
        match keys {
            [key] => elements.iterate(Iteration::IsUnique, |element| self.of(key, &element)),
            _ => elements.iterate_pairs(Iteration::ForAll, |a, b| {
                let differences = keys.iter().map(|key| self.of(key, &a).differs(&self.of(key, &b)));
                a.differs(&b).implies(&differences.reduce(|a, b| a.or(&b)).expect("there are keys"))
            }),
        }
    }

    fn text(&mut self, term: &Term, test: &TextTest, must_differ: bool, is_denied: bool) -> Expr {
        let metamodel = self.metamodel;
        // `null` differs from every string, so that needs no guard.
        let text = if must_differ && matches!(test, TextTest::Equals(_)) { self.path(term) } else { self.value(term) };
        let call = |op, argument: &str| text.call(metamodel, op, [Expr::string(argument)]);
        let atom = match test {
            TextTest::Equals(other) => text.equals(&Expr::string(other)),
            TextTest::StartsWith(prefix) => call(Op::StartsWith, prefix),
            TextTest::EndsWith(suffix) => call(Op::EndsWith, suffix),
            TextTest::Contains(character) => {
                let op = if is_denied { BinaryOp::Equal } else { BinaryOp::Greater };
                return call(Op::StringIndexOf, &character.to_string()).binary(op, &Expr::integer(0));
            }
            TextTest::IsLowerCase => text.equals(&text.call(metamodel, Op::ToLowerCase, [])),
            TextTest::IsUpperCase => text.equals(&text.call(metamodel, Op::ToUpperCase, [])),
            TextTest::Matches(pattern) => call(Op::Matches, &pattern.to_java()),
        };
        if is_denied { atom.negated() } else { atom }
    }
}

fn is_many(term: &Term, metamodel: &Metamodel) -> bool {
    match term {
        Term::Extent(_) | Term::Failing(..) | Term::Closure(_) => true,
        Term::Step(source, feature) => metamodel[*feature].is_many() || is_many(source, metamodel),
        Term::Cast(source, _) => is_many(source, metamodel),
        _ => false,
    }
}

/// A cast of a collection as a filter, so that both spellings of a count are worded alike.
fn as_filter(term: &Arc<Term>, metamodel: &Metamodel) -> Arc<Term> {
    match &**term {
        Term::Cast(source, class) if is_many(source, metamodel) => {
            let test = Test { atom: Atom::Kind(Arc::new(Term::Subject), *class), negated: true, leeway: None };
            Arc::new(Term::Failing(source.clone(), Arc::new(test)))
        }
        _ => term.clone(),
    }
}
