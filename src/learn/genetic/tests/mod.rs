//! Tests on a metamodel that every pattern fits.

mod operators;
mod scoring;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::breed::Breeder;
use super::catalogue::{Catalogue, LeafId};
use super::parameters::{Paper, Parameters, Settings};
use super::pool::Genome;
use super::tree::{Node, Tree};
use crate::diagnostic::Position;
use crate::ecore::{ClassId, Scalar};
use crate::model::{FileId, Model};
use crate::ocl::Environment;
use crate::project::{Example, Label};
use crate::xmi;

/// Eight random graphs with many null values, of which the first four are called valid.
struct World {
    environment: Environment,
    examples: Vec<Example>,
    faunes: Settings,
    batot: Settings,
}

impl World {
    fn new() -> World {
        World::reaching_other_files(false)
    }

    fn reaching_other_files(reaches: bool) -> World {
        let metamodel = xmi::metamodel_from_text(include_str!("../../../../fixtures/genetic/graph.ecore")).unwrap();
        let [faunes, batot] = [Paper::Faunes, Paper::Batot].map(|paper| Parameters::default().settle(paper).unwrap());
        let mut world = World { environment: Environment::new(metamodel), examples: Vec::new(), faunes, batot };
        for (seed, nodes) in (0..).zip([2, 60, 0, 3, 1, 4, 70, 2]) {
            let label = if seed < 4 { Label::Valid } else { Label::Invalid };
            world.examples.push(Example { path: "graph.xmi".into(), label, model: world.graph(seed, nodes, reaches) });
        }
        world
    }

    fn graph(&self, seed: u64, size: usize, reaches: bool) -> Model {
        let (metamodel, mut random) = (self.environment.metamodel(), ChaCha8Rng::seed_from_u64(seed));
        let feature = |class, name| metamodel.feature_named(self.class(class), name).unwrap();
        let mut model = Model::new(metamodel.clone(), "graph.xmi");
        let (graph, other) = (model.create(self.class("Graph")), model.add_file("other.xmi"));
        let mut nodes = Vec::new();
        for index in 0..size {
            let file = if reaches && index == 1 { other } else { FileId::OWN };
            nodes.push(model.create_at(self.class(["Node", "Hub"][index % 2]), file, Position::default()));
        }
        for &node in &nodes {
            model.link(graph, feature("Graph", "nodes"), node);
            for name in ["next", "links", "links", "seen", "weight", "limit", "open"] {
                match name {
                    _ if random.random_bool(0.3) => {}
                    "open" => model.set(node, feature("Node", name), Scalar::Bool(random.random())),
                    "weight" | "limit" => {
                        model.set(node, feature("Node", name), Scalar::Int(random.random_range(0..9)))
                    }
                    _ => model.link(node, feature("Node", name), *nodes.choose(&mut random).unwrap()),
                }
            }
        }
        model
    }

    fn class(&self, name: &str) -> ClassId {
        let metamodel = self.environment.metamodel();
        metamodel.classes().find(|&class| metamodel[class].name == name).unwrap()
    }

    fn catalogue(&self) -> Catalogue<'_> {
        Catalogue::of_examples(&self.environment, &self.examples.iter().collect::<Vec<_>>()).unwrap()
    }

    fn breeder(&self, paper: Paper) -> Breeder<'_> {
        Breeder::new(self.catalogue(), if paper == Paper::Faunes { &self.faunes } else { &self.batot }, 1)
    }

    fn body(&self, tree: &Tree, catalogue: &Catalogue) -> String {
        self.environment.print(tree.context, &tree.expression(catalogue))
    }

    /// The pattern instance in `context` that means the same as `text`.
    fn instance(&self, catalogue: &Catalogue, context: &str, text: &str) -> Option<Node> {
        let context = self.class(context);
        let wanted = self.environment.parse(context, text).unwrap();
        let mut leaves =
            (0..catalogue.len()).map(LeafId::new).filter(|&leaf| catalogue[leaf].0 == context).map(Node::Leaf);
        leaves.find(|&leaf| Tree { context, nodes: [leaf].into_iter().collect() }.expression(catalogue) == wanted)
    }

    /// Rules on `Node`, each written as its nodes with `;` between: operators first, as in `not; self.open`.
    fn genome(&self, breeder: &mut Breeder, rules: &[&str]) -> Genome {
        let tree = |rule: &&str| {
            let node = |text| match crate::ocl::BinaryOp::named(text).next() {
                Some(op) => Node::Join(op),
                None if text == "not" => Node::Not,
                None => self.instance(&breeder.catalogue, "Node", text).expect(text),
            };
            Tree { context: self.class("Node"), nodes: rule.split("; ").map(node).collect() }
        };
        let trees: Vec<Tree> = rules.iter().map(tree).collect();
        trees.into_iter().map(|tree| breeder.pool.gene(tree)).collect()
    }
}

#[test]
fn the_catalogue_has_each_of_the_18_patterns() {
    let world = World::new();
    let catalogue = world.catalogue();
    for (context, text) in [
        ("Node", "self.links->closure(x | x.links)->excludes(self)"),
        ("Node", "self.next->closure(x | x.next)->excludes(self)"),
        ("Node", "self.links->forAll(x | x.next = self)"),
        ("Graph", "self.nodes->forAll(x, y | x.name = y.name implies x = y)"),
        ("Node", "self.links->forAll(x | x.seen->includes(self))"),
        ("Node", "self.links->includesAll(self.seen)"),
        ("Node", "self.links->size() = self.seen->size()"),
        ("Hub", "self.links->size() >= 2"),
        ("Node", "self.next.next = self"),
        ("Graph", "self.nodes->forAll(x | x.graph = self)"),
        ("Node", "self.weight <= 8"),
        ("Node", "self.colour <> Colour::red"),
        ("Node", "self.name.oclIsUndefined()"),
        ("Node", "self.seen->includes(self)"),
        ("Node", "self.next <> self"),
        ("Node", "self.next.oclIsKindOf(Hub)"),
        ("Graph", "self.nodes->forAll(x | x.oclIsKindOf(Hub))"),
        ("Node", "self.open"),
        ("Node", "self.weight <> self.limit"),
        ("Node", "self.oclIsKindOf(Hub)"),
        ("Hub", "Hub.allInstances()->size() = 1"),
    ] {
        assert!(world.instance(&catalogue, context, text).is_some(), "{text}");
    }
    for text in ["self.unknown > 0", "self.weight < self.limit", "self.graph <> self"] {
        assert!(world.instance(&catalogue, "Node", text).is_none(), "{text}");
    }
}
