//! What each part of a rule costs, in bits. A part is cheap if people often write it. Cheap rules are tried first.

// Limits

/// The dearest test that is tried at first, and then if an invalid example still lacks a good reason.
pub const TEST_LIMIT: f32 = 13.5;
pub const DEEP_TEST_LIMIT: f32 = 17.5;
/// How much dearer than a test a whole rule may be.
pub const CLAUSE_ALLOWANCE: f32 = 6.0;
/// The dearest test that is tried on the elements of a collection.
pub const ELEMENT_LIMIT: f32 = 7.5;
/// The dearest condition that makes a filtered collection, to be counted, summed or compared in turn.
pub const FILTER_LIMIT: f32 = 5.0;

// Paths

/// No feature is a more obvious choice than this, however few its class has.
pub const LEAST_STEP: f32 = 1.5;
/// A step after the first, beyond the choice of its feature.
pub const FURTHER_STEP: f32 = 1.5;
pub const THIRD_STEP: f32 = 1.5;
/// What a step saves if it always leads to just one object.
pub const SURE_STEP: f32 = 0.7;
/// A step from a collection along a reference, and more if that is a list too.
pub const FAN_OUT: f32 = 1.0;
pub const LIST_OF_LISTS: f32 = 1.5;
/// A step back along the opposite of the last one.
pub const RETURN: f32 = 2.0;
/// A rule on a subclass about an attribute that it inherits: people put that on the class that declares it.
pub const INHERITED_ATTRIBUTE: f32 = 0.5;
/// A cast, beyond the choice of its class.
pub const CAST: f32 = 1.0;
/// `first()` or `last()`.
pub const END: f32 = 7.0;
/// `last()`, more than `first()`: whatever was added to a file last stands there, so it is often a culprit by chance.
pub const LAST: f32 = 1.5;
pub const CLOSURE: f32 = 1.0;
/// `allInstances()`, beyond the choice of its class.
pub const EXTENT: f32 = 1.5;
pub const SELECT: f32 = 2.0;
/// `self` as an operand.
pub const SUBJECT: f32 = 0.5;

// Numbers made from paths

pub const COUNT: f32 = 0.5;
pub const COUNT_DISTINCT: f32 = 5.0;
pub const SUM: f32 = 1.0;
/// A count of what a model's root holds, which mostly says how large the examples are.
pub const MODEL_SIZE: f32 = 2.5;
pub const LENGTH: f32 = 3.0;
pub const ADD: f32 = 3.0;
pub const SUBTRACT: f32 = 4.0;
pub const MULTIPLY: f32 = 5.0;

// Tests of one term

pub const FLAG: f32 = 0.5;
pub const DEFINED: f32 = 0.7;
/// That an attribute must have no value.
pub const UNSET_ATTRIBUTE: f32 = 1.5;
/// `= literal` or `<> literal`, beyond the choice of the literal.
pub const CHOICE: f32 = 0.5;
/// A kind test, beyond the choice of its class.
pub const KIND: f32 = 1.0;
/// A test of the kind of `self`, for which people use a context.
pub const OWN_KIND: f32 = 1.5;
/// That an end of a list is not of some class, where people say of which it is.
pub const NEGATIVE_END: f32 = 3.0;

// Bounds

/// A comparison with a constant, beyond the constant.
pub const BOUND: f32 = 1.0;
pub const EXACT: f32 = 0.5;
pub const EXACT_SIZE: f32 = -0.5;
/// `<> c` for a number.
pub const UNEQUAL_NUMBER: f32 = 6.0;
/// `size() <= 2`, which small examples often meet by chance.
pub const AT_MOST_TWO: f32 = 1.5;
/// A size or sum held against a constant above 2, which tends to memorise the examples.
pub const LARGE_SIZE: f32 = 4.0;
/// A constant other than 0 against an attribute that is not the subject's own.
pub const DISTANT_BOUND: f32 = 2.0;
/// 1 or 2 against an attribute.
pub const SMALL_VALUE: f32 = 1.5;
/// The most that a bound just beyond the valid values costs, but for a share of the rest. Their range had to end
/// somewhere, with or without a rule.
pub const EDGE: f32 = 3.0;
pub const EDGE_SHARE: f32 = 0.3;
/// The most that `> 0` saves where valid examples often have a 1, so that a 0 would have turned up too.
pub const SHARP_EDGE: f32 = 2.5;
/// A bound written with the first value that it refuses.
pub const FIRST_REFUSED: f32 = 1.2;
/// What a bound saves if a valid example has just that value.
pub const SHOWN: f32 = 0.3;
/// A bound beyond the valid values, times the logarithm of how many of them would be expected on the way there.
pub const EMPTY_RANGE: f32 = 1.3;
/// The cost of a round constant. A refused value that costs more suggests a bound next to it.
pub const ROUND: f32 = 3.5;
/// Numbers that are not round, and that people know from clocks, calendars, ages and angles.
pub const FAMILIAR: [f64; 13] = [7.0, 12.0, 18.0, 21.0, 23.0, 24.0, 31.0, 59.0, 60.0, 90.0, 180.0, 360.0, 365.0];

// Relations

/// A relation between two terms.
pub const RELATION: f32 = 1.5;
pub const ORDER: f32 = 0.5;
pub const STRICT: f32 = 1.3;
/// A strict order against a limit such as `minimumAge` or `capacity`, which people mean to include.
pub const STRICT_LIMIT: f32 = 2.5;
pub const EQUAL_NUMBERS: f32 = 2.0;
/// A string that must equal another, or differ from it.
pub const EQUAL_TEXTS: f32 = 1.0;
/// What the second of two like-named features costs, in place of its choice.
pub const SAME_NAME: f32 = 0.5;
pub const RELATED_NAME: f32 = 1.0;
/// A relation between attributes whose names have nothing in common.
pub const UNRELATED_NAME: f32 = 2.0;
/// An order that goes against the names, as a start after an end, or a total above a limit.
pub const AGAINST_NAMES: f32 = 3.0;
/// A size held against an attribute or another size.
pub const SIZE_OPERAND: f32 = 1.0;
/// Two sizes held against each other, unless their names are related.
pub const TWO_SIZES: f32 = 3.0;
pub const EACH: f32 = 1.0;
pub const INCLUDES: f32 = 0.1;
/// A string looked for among the strings of other objects.
pub const INCLUDES_TEXT: f32 = 2.0;
pub const SUBSET: f32 = 1.5;
pub const DISJOINT: f32 = 1.0;
/// `closure(..)->excludes(self)`, in place of the usual costs of its parts.
pub const ACYCLIC: f32 = 2.5;

// Tests of the elements of a collection

pub const FOR_ALL: f32 = 1.0;
/// A `forAll` that only restates a rule of its elements' class.
pub const RESTATED: f32 = 4.0;
pub const EXISTS: f32 = 2.5;
pub const AT_MOST_ONE: f32 = 3.5;
pub const EXACTLY_ONE: f32 = 4.0;
pub const UNIQUE: f32 = 0.5;
/// A key that is not called a name or an id.
pub const PLAIN_KEY: f32 = 2.5;
pub const NUMBER_KEY: f32 = 1.0;
/// Names that must differ among objects that have different owners.
pub const FOREIGN_KEY: f32 = 1.5;
pub const SECOND_KEY: f32 = 5.0;
pub const SORTED: f32 = 6.5;
pub const APART: f32 = 3.0;

// Whole rules

/// Each condition of a rule.
pub const CONDITION: f32 = 2.3;
/// A condition that says what is not so. Of two ways to write one clause, the other reads better.
pub const NEGATIVE_CONDITION: f32 = 0.2;
/// What a test costs more as a condition than as a claim: a size or a bound, and anything more involved.
pub const BOUND_CONDITION: f32 = 0.5;
pub const INVOLVED_CONDITION: f32 = 3.0;
/// The negation of a test that people only ever assert, such as `isUnique`.
pub const CONTRARY: f32 = 7.0;
/// A rule that leaves a feature of its own class no use, as `self.flag` alone does.
pub const IDLE_FEATURE: f32 = 5.0;

/// The cost of one choice among `options`.
pub fn choice(options: usize) -> f32 {
    (options.max(1) as f32).log2()
}

/// The sum of the surcharges that apply.
pub fn total<const N: usize>(surcharges: [(bool, f32); N]) -> f32 {
    surcharges.into_iter().filter(|charge| charge.0).map(|charge| charge.1).sum()
}

/// The cost of a constant. Most that people write are 0, 1 or 2, and the rest are mostly round.
pub fn constant(value: f64) -> f32 {
    let size = value.abs();
    let sign = if value < 0.0 { 2.0 } else { 0.0 };
    if let Some(small) = [0.0, 1.0, 2.0].iter().position(|&small| size == small) {
        return sign + [0.5, 1.5, 3.0][small];
    }
    let printed = format!("{size:e}");
    let (mantissa, exponent) = printed.split_once('e').unwrap_or_default();
    let digits: f32 = mantissa.replace('.', "").parse().unwrap_or(f32::MAX);
    let magnitude = exponent.parse::<f32>().unwrap_or(0.0).abs();
    let is_binary = size >= 16.0 && (size.log2().fract() == 0.0 || size == 255.0 || size == 65535.0);
    let roundness = match () {
        () if is_binary => 3.0,
        () if FAMILIAR.contains(&size) => 1.5,
        () if digits % 5.0 == 0.0 => digits.log2() - 1.5,
        () if digits % 2.0 == 0.0 => digits.log2() - 0.2,
        () => digits.log2(),
    };
    sign + 3.5 + 0.6 * roundness + 0.4 * magnitude
}
