//! What the evaluator runs: an expression with its fast paths chosen.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::ecore::{ClassId, FeatureId, Metamodel};
use crate::model::{Model, ObjectId};
use crate::ocl::{BinaryOp, CollectionKind, Name, Op, Type, Value};

/// An expression that is ready to run on any model of its metamodel, from any thread.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(super) plan: Plan,
    pub(super) functions: Vec<Function>,
    pub(super) free_variables: usize,
}

/// Names a result that an evaluator may keep. No two plans share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CacheKey(u64);

impl CacheKey {
    pub fn fresh() -> CacheKey {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        CacheKey(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A derived feature or a definition.
#[derive(Clone, Debug, Default)]
pub(super) struct Function {
    /// The bodies, each with the type that it is for, the most specific first.
    pub bodies: Vec<(Type, Plan)>,
    /// Set if the result for each object is worth keeping.
    pub cache: Option<CacheKey>,
    /// How many calls one counts as: a deeply nested body needs more stack.
    pub weight: usize,
}

/// A stored feature of one object.
#[derive(Clone, Debug)]
pub(super) struct Access {
    pub source: Box<Plan>,
    pub slots: Slots,
}

/// Where each class keeps a feature. A declared type is not checked, so an object may turn out not to have it.
#[derive(Clone, Debug)]
pub(super) struct Slots {
    feature: FeatureId,
    first: usize,
    /// By class, from the first that has the feature.
    by_class: Box<[Option<u32>]>,
}

impl Slots {
    pub fn new(metamodel: &Metamodel, feature: FeatureId) -> Slots {
        let classes = &metamodel.layout(metamodel[feature].owner).descendants;
        let (first, last) = (classes[0].index(), classes[classes.len() - 1].index());
        let by_class = (first..=last).map(|class| Slots::look_up(metamodel, ClassId::new(class), feature)).collect();
        Slots { feature, first, by_class }
    }

    #[inline(always)]
    pub fn of(&self, model: &Model, object: ObjectId) -> Option<usize> {
        let class = model.class_of(object);
        match self.by_class.get(class.index().wrapping_sub(self.first)) {
            Some(slot) => *slot,
            // The model's metamodel may have grown since.
            None => Slots::look_up(model.metamodel(), class, self.feature),
        }
        .map(|slot| slot as usize)
    }

    #[cold]
    fn look_up(metamodel: &Metamodel, class: ClassId, feature: FeatureId) -> Option<u32> {
        metamodel.has_feature(class, feature).then(|| metamodel.slot(class, feature) as u32)
    }
}

/// A collection, and a body that sees each element as its innermost variable.
#[derive(Clone, Debug)]
pub(super) struct Loop {
    pub source: Plan,
    pub body: Plan,
    /// Whether the body is never invalid, so that the rest can be skipped once the consumer has seen enough.
    pub is_total: bool,
    /// The class, if the body only asks whether the element is a kind of it.
    pub kind_test: Option<ClassId>,
}

/// A stream that may leave out the elements for which its consumer's answer is known. See [`super::join`].
#[derive(Clone, Debug)]
pub(super) struct Narrowing {
    pub source: Plan,
    pub cache: CacheKey,
    /// Keys of an element, and the value that each must equal.
    pub keys: Vec<(Plan, Plan)>,
    /// Whether the one key is a collection, which must include the value.
    pub is_spread: bool,
    /// Conditions on an element alone, each with the value at which it is left out.
    pub filters: Vec<(Plan, bool)>,
    /// Conditions that read no element, each with the value at which all are left out.
    pub guards: Vec<(Plan, bool)>,
}

/// A `closure` of whose elements the consumer needs only one.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    pub whole: Plan,
    /// Its source, and its body, which reads nothing but the element.
    pub steps: Loop,
    pub wanted: Plan,
    pub cache: CacheKey,
}

#[derive(Clone, Debug)]
// A tag of its own is quicker to match on than one that is packed into a field.
#[repr(u8)]
pub(super) enum Plan {
    Invalid,
    Constant(Value<'static>),
    /// `self` is the outermost variable.
    Variable(u32),
    /// A value that is computed when its variable is first read, and a body.
    Let(Box<[Plan; 2]>),
    If(Box<[Plan; 3]>),
    /// The same for every object of a model.
    Shared(CacheKey, Box<Plan>),
    /// An object, and a plan that depends on nothing else.
    SharedBy(CacheKey, Box<[Plan; 2]>),
    /// A function, with its source and arguments.
    Function(usize, Vec<Plan>),
    /// An operation of the library, with its source and arguments.
    Call(Op, Vec<Plan>),
    Arithmetic(BinaryOp, Box<[Plan; 2]>),
    Collection(CollectionKind, Vec<(Plan, Option<Plan>)>),
    Tuple(Vec<(Name, Plan)>),
    Part(Box<Plan>, Name),
    Attribute(Access),
    /// A many-valued attribute. A long one is kept.
    Attributes(Access, CollectionKind, CacheKey),
    Link(Access),
    /// The container, if it holds the object by this reference or by any.
    Container(Box<Plan>, Option<FeatureId>),
    Cast(Box<Plan>, Type),
    Size(Box<Plan>),
    /// The element at a position from 1, or the last, read without making the collection.
    At(Box<Plan>, Option<Box<Plan>>),
    /// A collection, and an item.
    Count(Box<[Plan; 2]>),
    /// A collection, and an item.
    IndexOf(Box<[Plan; 2]>),
    Any(Box<Loop>),
    SortedBy(Box<Loop>),
    Closure(Box<Loop>),
    /// A loop whose body also sees the accumulator, and the accumulator's first value.
    Fold(Box<Loop>, Box<Plan>),
    /// The distinct elements of a stream.
    Distinct(CollectionKind, Box<Plan>),

    Not(Box<Plan>),
    Logic(BinaryOp, Box<[Plan; 2]>),
    Compare(BinaryOp, Box<[Plan; 2]>),
    /// The same, with sides that are both simple.
    CompareSimple(BinaryOp, Box<[Plan; 2]>),
    /// Compares the size of a collection with a constant.
    SizeIs(Box<Plan>, BinaryOp, usize),
    IsSet(Box<Plan>, FeatureId),
    IsUndefined(Box<Plan>),
    IsInvalid(Box<Plan>),
    /// With `true`, a subtype does not count.
    IsInstance(Box<Plan>, Type, bool),
    /// Whether a collection includes an item or, with `false`, excludes it.
    Includes(Box<[Plan; 2]>, bool),
    /// Whether all elements of the second collection are in the first, or with `false` none.
    IncludesEach(Box<[Plan; 2]>, bool),
    /// `forAll` with `true`, and `exists` with `false`.
    Quantify(Box<Loop>, bool),
    One(Box<Loop>),
    IsUnique(Box<Loop>),

    // The rest are streams: they hand out their elements one by one, and make a collection only on demand.
    Links(Access, CollectionKind),
    Extent(ClassId),
    /// `oclAsSet()`.
    Single(Box<Plan>),
    /// Keeps the elements for which the body has this value.
    Select(Box<Loop>, bool),
    /// With `true`, a subtype does not count.
    SelectInstances(Box<Plan>, Type, bool),
    /// With `true`, it flattens.
    Collect(Box<Loop>, bool),
    /// `collect` of a many-valued reference.
    Follow {
        access: Access,
        is_total: bool,
    },
    /// `closure` of a reference.
    Reach(Access),
    /// A collection, less an item or, with `true`, less the elements of another.
    Except(Box<[Plan; 2]>, bool),
    Narrow(Box<Narrowing>),
    Probe(Box<Probe>),
}

impl Plan {
    #[inline]
    pub fn is_stream(&self) -> bool {
        use Plan::*;
        matches!(self, Links(..) | Extent(_) | Single(_) | Select(..) | SelectInstances(..))
            || matches!(self, Collect(..) | Follow { .. } | Reach(_) | Except(..) | Narrow(_) | Plan::Probe(_))
    }

    /// Whether it merely reads, so that nothing is lost by trying a quick way first and then running it again.
    pub fn is_simple(&self) -> bool {
        match self {
            Plan::Constant(_) | Plan::Variable(_) | Plan::Extent(_) => true,
            Plan::Attribute(access) | Plan::Link(access) | Plan::Links(access, _) => access.source.is_simple(),
            Plan::Cast(source, _) | Plan::Container(source, _) => source.is_simple(),
            _ => false,
        }
    }
}
