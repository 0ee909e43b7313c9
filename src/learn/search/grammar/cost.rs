//! The prior: what each part of a rule costs, in bits. A part is cheap if people often write it.

use crate::learn::search::knob::knobs;

knobs! {
    /// The dearest test that is tried.
    TEST_LIMIT = 16.0;
    /// The dearest test that is tried on the elements of a collection.
    ELEMENT_LIMIT = 7.5;
    /// The dearest condition that makes a filtered collection, to be counted, summed or compared in turn.
    FILTER_LIMIT = 5.0;

    /// A step after the first, beyond the choice of its feature.
    FURTHER_STEP = 1.5;
    /// A step from a collection along a reference.
    FAN_OUT = 1.0;
    /// A step back along the opposite of the last one.
    RETURN = 2.0;
    /// A cast, beyond the choice of its class.
    CAST = 1.0;
    /// `first()` or `last()`.
    END = 5.0;
    CLOSURE = 1.0;
    /// `allInstances()`, beyond the choice of its class.
    EXTENT = 1.5;
    SELECT = 2.0;
    /// `self` as an operand.
    SUBJECT = 0.5;
    COUNT = 0.5;
    COUNT_DISTINCT = 5.0;
    SUM = 1.0;
    LENGTH = 3.0;
    ADD = 3.0;
    SUBTRACT = 4.0;
    MULTIPLY = 5.0;

    FLAG = 0.5;
    DEFINED = 1.0;
    /// `= literal` or `<> literal`, beyond the choice of the literal.
    CHOICE = 0.5;
    /// A kind test, beyond the choice of its class.
    KIND = 1.0;
    /// A test of the kind of `self`, for which people use a context.
    OWN_KIND = 1.5;
    /// A comparison with a constant, beyond the constant.
    BOUND = 1.0;
    EXACT = 0.5;
    /// `<> c` for a number.
    UNEQUAL_NUMBER = 6.0;
    /// A size or sum held against a constant above 2, which tends to memorise the examples.
    LARGE_SIZE = 4.0;
    /// A constant other than 0 against an attribute that is not the subject's own.
    DISTANT_BOUND = 2.0;
    /// 1 or 2 against an attribute.
    SMALL_VALUE = 1.5;

    /// A relation between two terms.
    RELATION = 1.5;
    ORDER = 0.5;
    STRICT = 1.0;
    EQUAL_NUMBERS = 2.0;
    /// What the second of two like-named features costs, in place of its choice.
    SAME_NAME = 0.5;
    RELATED_NAME = 1.0;
    /// A relation between attributes whose names have nothing in common.
    UNRELATED_NAME = 2.0;
    /// A size held against an attribute or another size.
    SIZE_OPERAND = 1.0;
    /// An order that goes against the names, as a start after an end, or a total above a limit.
    AGAINST_NAMES = 3.0;
    EACH = 1.0;
    INCLUDES = 0.5;
    SUBSET = 1.5;
    DISJOINT = 2.0;

    FOR_ALL = 1.0;
    EXISTS = 2.5;
    AT_MOST_ONE = 3.5;
    EXACTLY_ONE = 3.5;
    UNIQUE = 0.5;
    /// A key that is not called a name or an id.
    PLAIN_KEY = 2.0;
    NUMBER_KEY = 1.0;
    SECOND_KEY = 3.0;
    SORTED = 5.0;
    APART = 3.0;

    /// What a test costs more as a condition than as a claim: a size or a bound, and anything more involved.
    BOUND_CONDITION = 0.5;
    INVOLVED_CONDITION = 3.0;
    /// The negation of a test that people only ever assert, such as `isUnique`.
    CONTRARY = 7.0;
    /// Each condition of a rule.
    CONDITION = 3.0;
    /// A rule that leaves a feature of its own class no use, as `self.flag` alone does.
    IDLE_FEATURE = 5.0;
    /// The dearest rule that is tried.
    CLAUSE_LIMIT = 24.0;
}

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
        () if digits % 5.0 == 0.0 => digits.log2() - 1.5,
        () if digits % 2.0 == 0.0 => digits.log2() - 0.2,
        () => digits.log2(),
    };
    sign + 3.5 + 0.6 * roundness + 0.4 * magnitude
}
