//! Which classes of a metamodel can have objects, and where in a model those go.

use fixedbitset::FixedBitSet;

use super::Editor;
use super::facets::safe_values;
use super::plain::lacks_java_class;
use crate::ecore::{Class, ClassId, Classifier, Feature, FeatureId, Metamodel, PackageId, Primitive, xml_detail};
use crate::model::{FileId, Model};

/// Why no object of a class is generated. A feature that is named is a required one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// No file can name it: its name is not one of XML, or is also that of an earlier classifier.
    NoName,
    /// Its supertypes form a circle, which EMF follows without end.
    CircularSupertypes,
    /// One of its supertypes was not found.
    NoSupertype,
    /// Its lower bound is above its upper bound, or above what is generated.
    Bounds(FeatureId),
    /// Files do not store it.
    NotStored(FeatureId),
    /// Its type is missing or was not found.
    NoType(FeatureId),
    /// Its data type names no Java class that EMF can find.
    NoJavaClass(FeatureId),
    /// It is a feature map, and none of its members is sure to have a value.
    NoEntry(FeatureId),
    /// No value of its data type is known.
    NoValue(FeatureId),
    /// No class of its type can have objects.
    NoTarget(FeatureId),
    /// It leads to contents, or to containers, without end.
    Endless(FeatureId),
    /// It leads to a container, and so does another required feature.
    TwoContainers(FeatureId),
}

/// A further reason to leave a class out.
pub(super) type Veto<'a> = &'a dyn Fn(ClassId) -> Option<Obstacle>;

/// The greatest lower bound that is met.
const MOST_REQUIRED: u32 = 500;

/// How models of a metamodel are put together.
#[derive(Clone, Debug, Default)]
pub(super) struct Blueprint {
    /// The classes that can have objects.
    pub classes: Vec<ClassId>,
    /// The concrete classes that cannot.
    pub obstacles: Vec<(ClassId, Obstacle)>,
    /// The classes that a model may start from, with their weights.
    pub roots: Vec<(ClassId, usize)>,
    /// Whether only the multiplicities and the examples are a reason for a further root, and no goal is.
    pub has_one_root: bool,
    /// By feature: the classes of its targets.
    fillers: Vec<Vec<ClassId>>,
    by_class: Vec<Facts>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    /// The least number of levels of required contents; `None` if the class can have no objects.
    pub height: Option<u32>,
    /// The containments that can hold it.
    pub holders: Vec<FeatureId>,
    /// The last step of a shortest way down from a root; `None` for the class of a root.
    pub home: Option<(ClassId, FeatureId)>,
    /// Whether a model that has a root may get another of this class without need.
    pub repeats_as_root: bool,
}

impl Blueprint {
    pub fn new(metamodel: &Metamodel, editor: &Editor, examples: &[&Model], veto: Veto) -> Blueprint {
        let mut blueprint = Blueprint::default();
        for class in scope(metamodel, examples) {
            let own = required(metamodel, class).find_map(|feature| own_obstacle(metamodel, editor, class, feature));
            match (!has_name(metamodel, class)).then_some(Obstacle::NoName).or(own).or_else(|| veto(class)) {
                Some(obstacle) => blueprint.obstacles.push((class, obstacle)),
                None => blueprint.classes.push(class),
            }
        }
        loop {
            blueprint.survey(metamodel, editor);
            blueprint.choose_roots(metamodel, examples);
            let blocked = blueprint.blocked(metamodel);
            if blocked.is_empty() {
                blueprint.obstacles.sort_by_key(|&(class, _)| class);
                return blueprint;
            }
            blueprint.classes.retain(|class| blocked.iter().all(|(other, _)| other != class));
            blueprint.obstacles.extend(blocked);
        }
    }

    /// The classes that a new target of `reference` may have.
    pub fn fillers(&self, reference: FeatureId) -> &[ClassId] {
        &self.fillers[reference.index()]
    }

    pub fn of(&self, class: ClassId) -> &Facts {
        &self.by_class[class.index()]
    }

    /// Works out fillers, holders and heights, as if all of `classes` could have objects.
    fn survey(&mut self, metamodel: &Metamodel, editor: &Editor) {
        self.by_class = vec![Facts::default(); metamodel.classes().len()];
        self.fillers = vec![Vec::new(); metamodel.features().len()];
        let container_of: Vec<_> = self.classes.iter().map(|&class| required_container(metamodel, class)).collect();
        for feature in metamodel.features().filter(|&feature| editor.is_settable(feature)) {
            let declared = &metamodel[feature];
            let Some(ty) = declared.ty.class().filter(|_| declared.multiplicity.upper != Some(0)) else { continue };
            for (&class, &container) in self.classes.iter().zip(&container_of) {
                let lives_elsewhere = declared.containment && container.is_some() && container != declared.opposite;
                if metamodel.conforms(class, ty) && !lives_elsewhere {
                    self.fillers[feature.index()].push(class);
                    self.by_class[class.index()].holders.extend(declared.containment.then_some(feature));
                }
            }
        }
        for height in 0.. {
            let is_ready = |&&class: &&ClassId| {
                self.of(class).height.is_none() && self.endless_contents(metamodel, class).is_none()
            };
            let ready: Vec<_> = self.classes.iter().filter(is_ready).copied().collect();
            if ready.is_empty() {
                break;
            }
            ready.iter().for_each(|class| self.by_class[class.index()].height = Some(height));
        }
    }

    fn endless_contents(&self, metamodel: &Metamodel, class: ClassId) -> Option<FeatureId> {
        required(metamodel, class).find(|&feature| {
            metamodel[feature].containment && self.fillers(feature).iter().all(|&part| self.of(part).height.is_none())
        })
    }

    /// The classes that depend on something that cannot be had.
    fn blocked(&self, metamodel: &Metamodel) -> Vec<(ClassId, Obstacle)> {
        let obstacle = |class: ClassId| {
            let unfilled = |&feature: &FeatureId| metamodel[feature].is_reference() && self.fillers(feature).is_empty();
            let homeless = required_container(metamodel, class).filter(|_| self.of(class).home.is_none());
            let no_target = required(metamodel, class).find(unfilled).map(Obstacle::NoTarget);
            no_target.or(self.endless_contents(metamodel, class).or(homeless).map(Obstacle::Endless))
        };
        self.classes.iter().filter_map(|&class| Some((class, obstacle(class)?))).collect()
    }

    /// Takes the roots of the examples, then those that contain most, until every class has a place.
    fn choose_roots(&mut self, metamodel: &Metamodel, examples: &[&Model]) {
        let reach = self.reach(metamodel);
        let size = |class: ClassId| reach[class.index()].count_ones(..);
        let mut free: Vec<_> =
            self.classes.iter().copied().filter(|&class| required_container(metamodel, class).is_none()).collect();
        free.sort_by_key(|&class| (std::cmp::Reverse(size(class)), self.of(class).holders.len()));
        let roots_of = |model: &Model| model.roots(FileId::OWN).map(|root| model.class_of(root)).collect::<Vec<_>>();
        let usual: Vec<Vec<_>> = examples.iter().map(|model| roots_of(model)).collect();
        let first: Vec<_> = usual.iter().filter_map(|roots| roots.iter().find(|root| free.contains(root))).collect();
        let further = further_roots(examples);

        self.roots = first.iter().map(|&&class| (class, 1)).collect();
        let mut placed = FixedBitSet::with_capacity(reach.len());
        for &class in first.iter().copied().chain(&free) {
            if placed.put(class.index()) {
                continue;
            }
            self.give_homes(metamodel, class, &mut placed);
            let is_main = self.is_main(size(class));
            self.by_class[class.index()].repeats_as_root =
                further.contains(&class) || !first.contains(&&class) && self.has_peers(metamodel, class, is_main);
            if first.is_empty() {
                self.roots.push((class, size(class).pow(2)));
            }
        }
    }

    /// Keeps models to one root where that is how they are meant: where the examples' roots have contents, or one class
    /// can contain most others. Only a class that the examples have as a further root may still be one without need.
    pub fn keep_to_one_root(&mut self, metamodel: &Metamodel, examples: &[&Model]) {
        let reach = self.reach(metamodel);
        let is_main = |class: ClassId| self.is_main(reach[class.index()].count_ones(..));
        let has_contents = |model: &&Model| model.roots(FileId::OWN).any(|root| model.contents(root).next().is_some());
        if !examples.iter().any(has_contents) && !self.roots.iter().any(|&(class, _)| is_main(class)) {
            return;
        }
        let roots = self.roots.iter().copied().filter(|&(class, _)| !examples.is_empty() || is_main(class)).collect();
        (self.roots, self.has_one_root) = (roots, true);
        let further = further_roots(examples);
        for &class in &self.classes {
            self.by_class[class.index()].repeats_as_root = further.contains(&class);
        }
        // What a required link leads to has to be somewhere.
        let required = self.classes.iter().flat_map(|&class| required(metamodel, class));
        let targets = required.filter(|&feature| !metamodel.is_container(feature)).flat_map(|link| self.fillers(link));
        let mut possible = FixedBitSet::with_capacity(reach.len());
        for top in self.roots.iter().map(|(class, _)| class).chain(&further).chain(targets) {
            possible.union_with(&reach[top.index()]);
        }
        self.classes.retain(|class| possible[class.index()]);
    }

    /// Whether a class that can contain so many classes, itself included, is what the metamodel is about.
    fn is_main(&self, reach: usize) -> bool {
        reach > 1 && 2 * reach > self.classes.len()
    }

    /// Whether links give a reason to have several roots of `class`. For the main class, only its own links count.
    fn has_peers(&self, metamodel: &Metamodel, class: ClassId, is_main: bool) -> bool {
        let is_link = |&feature: &FeatureId| !metamodel[feature].containment && !metamodel.is_container(feature);
        metamodel.features().filter(is_link).any(|feature| {
            let (from, to) = (metamodel.has_feature(class, feature), self.fillers(feature).contains(&class));
            if is_main { from && to } else { to || from && !self.fillers(feature).is_empty() }
        })
    }

    fn give_homes(&mut self, metamodel: &Metamodel, root: ClassId, placed: &mut FixedBitSet) {
        let mut queue = std::collections::VecDeque::from([root]);
        while let Some(owner) = queue.pop_front() {
            for containment in containments(metamodel, owner) {
                for &part in self.fillers[containment.index()].iter().filter(|part| !placed.put(part.index())) {
                    self.by_class[part.index()].home = Some((owner, containment));
                    queue.push_back(part);
                }
            }
        }
    }

    /// By class: itself, and the classes that it can contain at any depth.
    fn reach(&self, metamodel: &Metamodel) -> Vec<FixedBitSet> {
        let mut reach = vec![FixedBitSet::with_capacity(self.by_class.len()); self.by_class.len()];
        for &class in &self.classes {
            let parts = containments(metamodel, class).flat_map(|containment| self.fillers(containment));
            reach[class.index()].extend(parts.chain([&class]).map(|part| part.index()));
        }
        for via in &self.classes {
            let beyond = reach[via.index()].clone();
            reach.iter_mut().filter(|row| row.contains(via.index())).for_each(|row| row.union_with(&beyond));
        }
        reach
    }
}

/// The classes of the roots that follow the first in a file.
fn further_roots(examples: &[&Model]) -> Vec<ClassId> {
    examples.iter().flat_map(|model| model.roots(FileId::OWN).skip(1).map(|root| model.class_of(root))).collect()
}

/// The concrete classes of the user's packages. Ecore's own count only if it is the metamodel, or the examples' roots
/// are of it.
fn scope(metamodel: &Metamodel, examples: &[&Model]) -> Vec<ClassId> {
    let is_loaded = |package: PackageId| metamodel[package].place.is_some();
    let roots = examples.iter().flat_map(|model| model.roots(FileId::OWN).map(|root| model.class_of(root)));
    let mut also: Vec<_> = roots.map(|class| metamodel[class].package).collect();
    also.extend(metamodel.top().filter(|_| !metamodel.packages().any(is_loaded)).map(|top| metamodel[top].package));
    let is_wanted = |&class: &ClassId| {
        let declared = &metamodel[class];
        !declared.is_abstract
            && Some(class) != metamodel.top()
            // A DocumentRoot stands for an XML document, which an XMI file is not.
            && xml_detail(&declared.annotations, "name") != Some("")
            && (is_loaded(declared.package) || also.contains(&declared.package))
    };
    metamodel.classes().filter(is_wanted).collect()
}

fn has_name(metamodel: &Metamodel, class: ClassId) -> bool {
    let Class { name, package, .. } = &metamodel[class];
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| !c.is_ascii() || c.is_alphanumeric() || "_-.".contains(c))
        && metamodel.classifier_named(*package, name) == Some(Classifier::Class(class))
}

fn own_obstacle(metamodel: &Metamodel, editor: &Editor, class: ClassId, feature: FeatureId) -> Option<Obstacle> {
    let declared = &metamodel[feature];
    let has_values = declared.ty.data_type().is_none_or(|id| match metamodel[id].primitive {
        Primitive::Enum => !metamodel[id].literals.is_empty(),
        Primitive::Opaque => {
            editor.pool().values(feature).iter().any(|value| !value.is_null())
                || safe_values(metamodel, feature).is_some_and(|values| !values.is_empty())
        }
        _ => editor.is_editable(feature) || !declared.changeable,
    });
    if declared.multiplicity.lower > declared.multiplicity.upper.unwrap_or(u32::MAX).min(MOST_REQUIRED) {
        Some(Obstacle::Bounds(feature))
    } else if declared.is_untyped && !editor.is_settable(feature) {
        Some(Obstacle::NoType(feature))
    } else if !has_values && !has_default(declared) {
        let is_lost = declared.ty.data_type().is_some_and(|id| lacks_java_class(&metamodel[id]));
        Some(if is_lost { Obstacle::NoJavaClass(feature) } else { Obstacle::NoValue(feature) })
    } else if !editor.is_settable(feature) && !has_default(declared) {
        Some(Obstacle::NotStored(feature))
    } else if metamodel.is_container(feature) && required_container(metamodel, class) != Some(feature) {
        Some(Obstacle::TwoContainers(feature))
    } else {
        None
    }
}

pub(super) fn has_default(feature: &Feature) -> bool {
    !feature.is_many() && !feature.unsettable && !feature.default.is_null()
}

/// The features of `class` that a file must give a value. Derived and transient ones are the program's to fill.
pub(super) fn required(metamodel: &Metamodel, class: ClassId) -> impl Iterator<Item = FeatureId> {
    let features = metamodel.layout(class).features.iter().copied();
    features.filter(|&feature| metamodel[feature].multiplicity.lower > 0 && metamodel.is_stored(feature))
}

fn required_container(metamodel: &Metamodel, class: ClassId) -> Option<FeatureId> {
    required(metamodel, class).find(|&feature| metamodel.is_container(feature))
}

fn containments(metamodel: &Metamodel, class: ClassId) -> impl Iterator<Item = FeatureId> {
    metamodel.layout(class).references.iter().copied().filter(|&reference| metamodel[reference].containment)
}
