//! What the score counts, and the weight of each, in bits. The numbers are written by `search::fit`.

use std::ops::Index;

macro_rules! traits {
    ($($(#[doc = $doc:literal])* $name:ident = $weight:literal,)*) => {
        /// Something that speaks for or against a set of rules.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Trait {
            $($(#[doc = $doc])* $name,)*
        }

        impl Trait {
            pub const ALL: &[Trait] = &[$(Trait::$name,)*];
        }

        pub const FITTED: Weights = Weights([$($weight,)*]);
    };
}

/// How much there is of some traits.
pub type Traits = Vec<(Trait, f32)>;

#[derive(Clone, Debug)]
pub struct Weights(pub [f32; Trait::ALL.len()]);

impl Weights {
    pub fn total(&self, traits: &[(Trait, f32)]) -> f32 {
        traits.iter().map(|&(name, amount)| self[name] * amount).sum()
    }
}

impl Index<Trait> for Weights {
    type Output = f32;

    fn index(&self, name: Trait) -> &f32 {
        &self.0[name as usize]
    }
}

/// 1 for a trait that a rule has, else 0.
pub fn whether(has_it: bool) -> f32 {
    f32::from(has_it)
}

/// How often a count has doubled, which is 0 for 0.
pub fn doublings(count: impl Into<f32>) -> f32 {
    (1.0 + count.into()).log2()
}

traits! {
    // The form of a rule

    Rule = 3.71,
    /// Its cost in the grammar.
    Cost = -1.03,
    /// A shape that examples mostly keep by habit.
    HabitualShape = -1.57,
    /// Its class is that of a model's root.
    OnRoot = 0.07,
    /// Its class is a subclass, and it reads only inherited features.
    OnSubclass = -3.16,
    /// It would hold on a superclass too.
    Narrow = -2.27,
    /// Each different feature that it reads: a container or required reference, another reference, and attributes.
    SureReference = 1.43,
    OtherReference = 0.93,
    TextAttribute = -1.21,
    ChoiceAttribute = 2.05,
    NumberAttribute = 1.43,
    /// Each doubling of the slots that take part in one failure.
    Slots = -2.35,
    /// Each step along a reference of another object than `self`.
    FarStep = -0.28,
    Cast = -0.86,
    Closure = -2.34,
    /// A test of elements: whether a feature is filled in, a comparison other than with a literal, or their class.
    ElementPresence = -2.47,
    ElementComparison = -4.27,
    ElementKind = 2.82,
    /// That some element is not so, which nearly any example meets.
    SomeElementIsNot = -2.94,
    /// A key among the parts of a container, or among all instances.
    OwnKey = 3.04,
    /// A key on a model's root that is not a string.
    GlobalPlainKey = 2.17,
    /// A comparison of a size or sum, or of another value, with an attribute whose name says that it is the greater.
    TotalWithinLimit = 5.16,
    ValueWithinLimit = 2.62,
    /// Any other comparison of two quantities, whose names are alike or not.
    LikeQuantities = 1.37,
    UnlikeQuantities = -0.49,
    StrictOrder = -1.20,

    // A rule that is a single test

    Acyclic = 3.71,
    Includes = 5.42,
    Disjoint = 2.72,
    EqualValues = 1.80,
    EachCompares = 1.49,
    KindOfTarget = 0.87,
    Sorted = -1.33,
    AttributeSet = -2.28,
    TextNotEmpty = -0.83,
    /// `> 0` or `>= 0`.
    Sign = -2.86,
    /// Any other bound on an attribute.
    ValueBound = -3.45,
    ListNotEmpty = -0.96,
    ListOfAtMostOne = -3.19,
    DistantSize = -2.32,
    ExactSize = 0.01,
    /// A size bound on the parts of a container, or on a list whose opposite is single.
    ExclusiveList = 1.25,
    /// That a list holds at most one element, in every class that has it. It would then be no list.
    LimitsOwnList = -0.88,

    // Each test of a rule with conditions

    GuardFlag = 1.23,
    /// `kind = Kind::a implies`.
    GuardLiteral = 2.65,
    GuardAttributeSet = 2.00,
    GuardExactSize = -2.16,
    GuardSmallValue = -2.53,

    // What the valid examples show

    /// Each doubling of the objects that meet the conditions, of those that the claim alone would reject, and of those
    /// that would do both if the two had nothing to do with each other.
    Applies = -0.99,
    Contrast = -1.11,
    ExpectedFailures = 2.74,
    /// Each doubling of the different examples that have just the value of a bound.
    BoundShown = 1.35,
    /// A bounded list has one size throughout, other than 0.
    SizeNeverVaries = -3.02,
    /// Each doubling of its different sizes.
    Sizes = -1.39,
    /// The share of the list's other owners that break the bound.
    OthersDiffer = 0.91,

    // The probes that the set rejects, each counted once

    /// The first few of a rule's probes, and the same if there are no invalid examples, or those are near-copies.
    FirstProbes = 0.61,
    FirstProbesAlone = -0.47,
    FirstProbesBesideCopies = 0.06,
    /// All of them: as far as the valid examples vary, and the same beside near-copies.
    Probes = 1.19,
    ProbesBesideCopies = -1.73,
    /// As far as it takes a dear rule to reject them.
    DearProbes = -0.81,
    /// Probes with a value that no example has.
    NovelProbes = 1.43,

    // A rule that no invalid example breaks

    /// There are no invalid examples.
    Alone = 0.66,
    /// There are some, and more as far as they are near-copies.
    Unwitnessed = -4.68,
    UnwitnessedBesideCopies = -0.68,
    /// As far as the rules that they break are shown unevenly, and so not each on purpose.
    UnwitnessedAtRandom = 3.76,
    UnwitnessedHabit = -0.61,
    /// It only tests one feature of its own against a constant, and each doubling of the rare values of other features.
    UnwitnessedValue = -0.58,
    UnwitnessedValueAmongOthers = 0.53,
    /// Each doubling of the valid objects of its class.
    UnwitnessedInstances = -0.48,
    /// A person would write it as one rule with a witnessed one, such as the other end of a range.
    OtherHalf = 4.89,
    /// Each doubling of the witnessed bounds on the same list in other classes.
    Kindred = 0.44,

    // A rule that invalid examples break

    /// As far as they are near-copies.
    WitnessedByCopies = 7.55,
    /// Each doubling of the edits that it rejects, as far as they are near-copies.
    Bite = 0.21,
    /// Each witness that has another reason, if several of its witnesses have none.
    RepeatBesideOwn = -1.48,
    /// It only tests one feature of its own against a constant, which a rare value breaks by chance.
    RareValue = -0.57,
    /// Each doubling of the candidates that reject just the same examples.
    Rivals = -0.62,
    /// Each example in which several objects break it.
    SeveralCulprits = -2.00,
    /// Each further near-copy in which it fails on the same class. People make about one for each rule and class.
    FurtherCopy = -0.94,
    /// An exact size, with witnesses that have more and fewer.
    ShownBothWays = 4.17,
    /// The share of its witnesses whose list is further than one element from the bound.
    FarFromSize = -2.57,
    /// A size bound on a subclass that explains a near-copy, and each doubling of that class's share of the list's
    /// owners. A changed link has two ends, and the commoner one is likelier to have been hit by chance.
    SubclassSize = -2.00,
    SubclassShare = -0.67,
    /// It has one witness, and examples may be misfiled.
    WitnessMayBeMisfiled = -2.01,
    /// Each doubling of the flukes, unless its witnesses are near-copies.
    WitnessedAmongFlukes = 0.68,

    // The examples that the set rejects

    /// Each invalid one, and for each doubling of the flukes unless it is a near-copy.
    Explained = 3.27,
    ExplainedAmongFlukes = -1.37,
    /// Each doubling of the different valid examples, which leave ever fewer rules that reject it by chance.
    ExplainedAmongMany = 0.25,
    /// Each further rule that rejects it, the same in a near-copy, and for each doubling of the different examples.
    Repeat = -4.77,
    RepeatInCopy = -2.84,
    RepeatAmongMany = 0.51,
    /// Each bit that it takes to say which examples those are.
    RepeatPattern = -1.49,
    /// Each valid one, where one or two may be misfiled.
    Misfiled = -4.30,
}
