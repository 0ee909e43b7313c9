//! The outcome as one page, for a domain expert who reads no OCL.

use maud::{Markup, html};
use rayon::prelude::*;

use super::Report;
use super::illustration::{Illustration, illustrate};
use super::wording::{percent, some_of};
use crate::generate::Finder;
use crate::learn::Finding;
use crate::phrase::{list, quoted};
use crate::project::Label;
use crate::report::diagram::object_diagram;
use crate::report::html::{page, tiles, with_code};
use crate::validate::object_name;

/// With more rules than this, the page starts with a list of them.
const FEW: usize = 3;

impl Report<'_> {
    /// The page, which needs no network and no script.
    pub fn page(&self) -> String {
        let outcome = self.outcome;
        let (valid, invalid) = (self.count(Label::Valid), self.count(Label::Invalid));
        let explained = invalid - outcome.unexplained.len() - self.misfiled_as(Label::Invalid);
        let mut figures = vec![
            (outcome.rules.len().to_string(), "rules learned"),
            (outcome.candidates.len().to_string(), "candidates"),
            (valid.to_string(), "valid examples"),
        ];
        figures.extend((invalid > 0).then(|| (format!("{explained} of {invalid}"), "invalid ones explained")));
        let body = html! {
            p {
                "These rules were learned from example models. Please read each one and ask: must every correct model "
                "keep it? The percentage is the estimated chance that the answer is yes."
            }
            (tiles(&figures))
            @for advice in &outcome.advice { p.card.notice { (self.advice(advice)) } }
            (self.rules())
            (self.candidates())
            (self.loose_ends())
            (self.coverage())
        };
        page(&self.title(), body)
    }

    fn misfiled_as(&self, label: Label) -> usize {
        self.outcome.misfiled.iter().filter(|&&example| self.problem.examples[example].label == label).count()
    }

    fn title(&self) -> String {
        let metamodel = self.metamodel();
        let package = metamodel.package_path(self.problem.home())[0];
        format!("Rules for {} models", metamodel[package].name)
    }

    fn rules(&self) -> Markup {
        let rules = &self.outcome.rules;
        let finder = rules.iter().any(|rule| rule.explains.is_empty()).then(|| {
            let models: Vec<_> = self.problem.labelled(Label::Valid).map(|(_, model)| model).collect();
            Finder::new(self.problem.environment.metamodel().clone(), &models)
        });
        let card = |finding: &Finding| {
            let example = self.best_witness(finding).map(|witness| witness.example);
            self.card(finding, illustrate(self.problem, &finding.rule, example, finder.as_ref()))
        };
        let cards: Vec<_> = rules.par_iter().map(card).collect();
        html! {
            h2 { "Rules" }
            @if rules.is_empty() { p { "The examples support no rule well enough." } }
            @if rules.len() > FEW {
                nav.card aria-label="All rules" {
                    ol { @for rule in rules { li { a href={ "#" (rule.name()) } { (rule.sentence) } } } }
                }
            }
            @for card in cards { (card) }
        }
    }

    fn card(&self, finding: &Finding, illustration: Option<Illustration>) -> Markup {
        html! {
            article.card.rule id=(finding.name()) {
                header { h3 { (finding.sentence) } (badge(finding.confidence, " sure")) }
                p.muted { (self.evidence(finding)) }
                @if let Some(illustration) = illustration { (self.figure(&illustration)) }
                @if let Some(difference) = self.nearest_difference(finding) { p.muted { (with_code(&difference)) } }
                @if !finding.rivals.is_empty() {
                    p { "The examples cannot tell this rule from:" }
                    ul { @for rival in &finding.rivals { li { (rival.sentence) } } }
                }
                (self.ocl(finding))
            }
        }
    }

    fn figure(&self, Illustration { model, focus, example }: &Illustration) -> Markup {
        let culprit = |&object| match object_name(model, object) {
            Some(name) => format!("{} {}", self.class(model.class_of(object)), quoted(&name)),
            None => format!("the {}", self.class(model.class_of(object))),
        };
        let mut culprits: Vec<_> = focus.culprits.iter().map(culprit).collect();
        culprits.dedup();
        let origin = example
            .map_or("A made-up example".to_owned(), |example| format!("Cut down from {}", self.short_path(example)));
        let verb = if culprits.len() == 1 { "breaks" } else { "break" };
        let caption = format!("{origin}: {}, in red, {verb} the rule.", list(&culprits, "and"));
        html! { figure { (object_diagram(model, focus, &caption)) figcaption { (caption) } } }
    }

    fn ocl(&self, finding: &Finding) -> Markup {
        let class = self.class(finding.rule.context);
        let text = format!("context {class}\ninv {}: {}", finding.name(), finding.ocl());
        html! { details { summary { "In OCL" } pre { (text) } } }
    }

    fn candidates(&self) -> Markup {
        html! {
            @if !self.outcome.candidates.is_empty() {
                h2 { "Candidates" }
                p { "The examples fit these too, but that may be chance, so they are not among the rules." }
                div.card {
                    table {
                        thead { tr { th { "Candidate" } th.number { "Chance" } } }
                        tbody {
                            @for candidate in &self.outcome.candidates {
                                tr {
                                    td { (candidate.sentence) (self.ocl(candidate)) }
                                    td.number { (badge(candidate.confidence, "")) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    /// The examples that the rules do not account for, or need not.
    fn loose_ends(&self) -> Markup {
        let line = |example: usize, remark: String| (self.short_path(example), remark);
        let files = |paths: &[std::path::PathBuf]| {
            paths.iter().map(|path| (path.display().to_string(), String::new())).collect()
        };
        let known = self.outcome.already_explained.iter();
        let sections: [(_, _, Vec<_>); 5] = [
            (
                "Unexplained examples",
                "These are filed as invalid, but no rule says why. What is wrong with them?",
                self.outcome.unexplained.iter().map(|&example| line(example, String::new())).collect(),
            ),
            (
                "Examples that may be misfiled",
                "The rules disagree with the labels of these.",
                self.outcome.misfiled.iter().map(|&example| line(example, self.objection(example))).collect(),
            ),
            (
                "Examples that need no new rule",
                "These break a rule that exists already.",
                known.map(|known| line(known.example, format!("breaks {}", some_of(&self.causes(known), 4)))).collect(),
            ),
            (
                "Examples that were set aside",
                "These have no label, and break an existing rule.",
                files(&self.found.set_aside),
            ),
            ("Files that could not be read", "Nothing was learned from these.", files(&self.found.unusable)),
        ];
        html! {
            @for (heading, introduction, lines) in sections.iter().filter(|section| !section.2.is_empty()) {
                h2 { (heading) }
                p { (introduction) }
                div.card { ul { @for (path, remark) in lines { li { code { (path) } " " (remark) } } } }
            }
        }
    }

    fn coverage(&self) -> Markup {
        let gaps = self.gaps();
        html! {
            h2 { "Coverage" }
            @if gaps.is_empty() {
                p { "The valid examples leave no class, feature or literal unused." }
            } @else {
                p { "No valid example shows these. No rule forbids them, though perhaps one should." }
                div.card {
                    table {
                        @for (heading, gaps) in gaps { tr { th scope="row" { (heading) } td { (gaps.join(", ")) } } }
                    }
                }
            }
        }
    }
}

fn badge(confidence: Option<f64>, suffix: &str) -> Markup {
    html! {
        @if let Some(chance) = confidence {
            span.badge.good[chance >= 0.9].warn[(0.5..0.9).contains(&chance)] { (percent(chance)) (suffix) }
        }
    }
}
