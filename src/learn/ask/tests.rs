use std::path::PathBuf;

use super::bounds::with_other_bounds;
use super::habits::{conditions, habits};
use super::{Answer, Audience, Interview};
use crate::generate::tests::Depot;
use crate::generate::{Constraint, Finder, Goal, random_stream};
use crate::learn::{Options, Problem};
use crate::model::{FileId, Model};
use crate::ocl::Environment;
use crate::project::{Example, Label};
use crate::xmi;

/// Nothing contains an `Owner`.
const YARD: &str = r##"<ecore:EPackage xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore" name="yard" nsURI="urn:yard" nsPrefix="yard">
  <eClassifiers xsi:type="ecore:EClass" name="Yard">
    <eStructuralFeatures xsi:type="ecore:EReference" name="sheds" upperBound="-1" eType="#//Shed" containment="true"/>
    <eStructuralFeatures xsi:type="ecore:EReference" name="owner" eType="#//Owner"/>
  </eClassifiers>
  <eClassifiers xsi:type="ecore:EClass" name="Shed">
    <eStructuralFeatures xsi:type="ecore:EReference" name="doors" upperBound="-1" eType="#//Shed"/>
  </eClassifiers>
  <eClassifiers xsi:type="ecore:EClass" name="Hall" eSuperTypes="#//Shed"/>
  <eClassifiers xsi:type="ecore:EClass" name="Owner"/>
</ecore:EPackage>"##;

fn yard() -> Environment {
    Environment::new(xmi::metamodel_from_text(YARD).unwrap())
}

/// A rule from `Class: condition`.
fn rule(environment: &Environment, text: &str) -> Constraint {
    let (metamodel, (name, body)) = (environment.metamodel(), text.split_once(": ").unwrap());
    let class = metamodel.classes().find(|&class| metamodel[class].name == name).unwrap();
    Constraint::new(environment, class, &environment.parse(class, body).unwrap())
}

/// Goes on from `earlier` answers, and lets a rule answer so many questions.
fn interview<'a>(
    environment: &'a Environment,
    earlier: &'a [Example],
    judge: &Constraint,
    count: usize,
) -> Interview<'a> {
    let problem = Problem { environment, examples: earlier, background: &[], taken_names: &[] };
    let mut interview = Interview::resume(&problem, 0, Options::default(), Audience::Program).unwrap();
    for _ in 0..count {
        let question = interview.question().unwrap();
        let label = if judge.is_kept_by(&question.model) { Label::Valid } else { Label::Invalid };
        interview.answer(question, Answer::Label(label, PathBuf::new())).unwrap();
    }
    interview
}

fn roots(model: &Model) -> usize {
    model.roots(FileId::OWN).count()
}

#[test]
fn a_class_that_is_invalid_at_first_is_not_forbidden_and_a_later_run_knows_as_much() {
    let environment = yard();
    let judge = rule(&environment, "Hall: doors->size() >= 2");
    let first = interview(&environment, &[], &judge, 24);
    assert!(first.problem().examples.iter().all(|example| roots(&example.model) == 1));
    let later = interview(&environment, first.problem().examples, &judge, 0);

    let finder = Finder::with_one_root(environment.metamodel().clone(), &[]);
    for outcome in [first.outcome().unwrap(), later.outcome().unwrap()] {
        let learned: Vec<_> = outcome.rules.iter().map(|found| Constraint::of(&environment, &found.rule)).collect();
        let (truth, learned) = (vec![&judge], learned.iter().collect::<Vec<_>>());
        for (keeps, others) in [(&truth, &learned), (&learned, &truth)] {
            for &other in others {
                let goal = Goal { keeps: keeps.clone(), breaks: vec![other] };
                let witness = finder.find(&goal, &[], 500, &mut random_stream(1, 0));
                assert_eq!(
                    witness.as_ref().map(xmi::write),
                    None,
                    "{:#?}",
                    outcome.rules.iter().map(|rule| rule.ocl()).collect::<Vec<_>>()
                );
            }
        }
    }
}

#[test]
fn a_further_root_is_tried_when_nothing_else_is_valid() {
    let environment = yard();
    let interview = interview(&environment, &[], &rule(&environment, "Yard: owner <> null"), 14);
    assert!(interview.problem().labelled(Label::Valid).any(|(_, model)| roots(model) > 1));
}

#[test]
fn further_roots_are_made_only_where_examples_or_multiplicities_have_them() {
    let one = r#"<yard:Yard xmlns:yard="urn:yard"><sheds/></yard:Yard>"#;
    let two = r#"<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:yard="urn:yard"><yard:Yard><sheds/></yard:Yard><yard:Owner/></xmi:XMI>"#;
    let required = YARD.replace(r#"name="owner""#, r#"name="owner" lowerBound="1""#);
    let flat = YARD.replace(r#" containment="true""#, "");
    for (ecore, example, has_further) in [
        (YARD, None, false),
        (YARD, Some(one), false),
        (YARD, Some(two), true),
        (&required, None, true),
        (&flat, None, true),
    ] {
        let model = xmi::from_text(ecore, example.unwrap_or(r#"<yard:Yard xmlns:yard="urn:yard"/>"#)).unwrap();
        let environment = Environment::new(model.metamodel().clone());
        let finder = Finder::with_one_root(model.metamodel().clone(), example.map(|_| &model).as_slice());
        let no_owner = rule(&environment, "Owner: false");
        let has_several = |stream| {
            let (goal, rng) = (Goal::default(), &mut random_stream(1, stream));
            let mut model = finder.find(&goal, &[], 1, rng).unwrap();
            finder.vary(&goal, &mut model, 8, rng);
            finder.reach(&Goal { breaks: vec![&no_owner], ..goal }, &mut model, 50, rng);
            roots(&model) > 1
        };
        assert_eq!((0..20).any(has_several), has_further, "{example:?} of {ecore}");
    }
}

#[test]
fn all_that_may_become_a_rule_can_be_read_back() {
    let Depot { environment, finder, .. } = Depot::new();
    let habits = habits(&finder).into_iter().map(|habit| (habit.context, habit.body));
    let guards = finder
        .classes()
        .iter()
        .flat_map(|&class| conditions(&finder, class).into_iter().map(move |guard| (class, guard.1)));
    let all: Vec<_> = habits.chain(guards).collect();
    assert!(all.len() > 100);
    for (class, body) in all {
        let text = environment.print(class, &body);
        let again = environment.parse(class, &text).unwrap_or_else(|error| panic!("{text}: {}", error.message));
        assert_eq!(environment.print(class, &again), text);
    }
}

#[test]
fn a_bound_is_tried_in_other_places_and_round_ones_are_likelier() {
    let environment = yard();
    let class = rule(&environment, "Yard: true").context();
    let body = environment.parse(class, "'text'.size() <= 30").unwrap();
    let others = with_other_bounds(&body);
    let share = |bound| {
        let text = format!("'text'.size() <= {bound}");
        others.iter().find(|other| environment.print(class, &other.1) == text).map(|other| other.0)
    };
    assert!(share(20) > share(28) && share(28) > share(29) && share(29).is_some() && share(1000).is_none());
}
