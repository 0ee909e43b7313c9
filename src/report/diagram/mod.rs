//! Object diagrams, as SVG for a page of [`html`](super::html).

mod layout;
mod scene;
mod svg;

use maud::Markup;

use crate::ecore::FeatureId;
use crate::model::{Model, ObjectId};

/// What a diagram is about. The default is the whole model, with nothing marked.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// The objects to mark as breaking a rule.
    pub culprits: Vec<ObjectId>,
    /// The features that the rule reads, each with its object, nearest to the culprits first.
    pub reads: Vec<(ObjectId, FeatureId)>,
}

/// A picture of `model`, or of the neighbourhood of the culprits if there are any. `description` is for those who
/// cannot see it.
pub fn object_diagram(model: &Model, focus: &Focus, description: &str) -> Markup {
    svg::draw(&scene::Scene::new(model, focus), description)
}
