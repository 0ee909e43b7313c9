//! `EDate` in text. A time without an offset is taken as UTC, so that a result never depends on the machine.

const DAY: i64 = 86_400_000;

/// Milliseconds since 1970, and the tail that was not understood. Like Java's lenient formats, this carries a field
/// that is too large into the next.
pub(super) fn parse(text: &str) -> Option<(i64, &str)> {
    let mut rest = text;
    let [year, month, day] = fields(&mut rest, ["", "-", "-"])?;
    let mut millis = days_since_1970(year, month, day) * DAY;
    if let Some([hour, minute]) = fields(&mut rest, ["T", ":"]) {
        millis += (hour * 60 + minute) * 60_000;
        if let Some([second]) = fields(&mut rest, [":"]) {
            millis += second * 1000;
            if let Some([fraction]) = fields(&mut rest, ["."]) {
                millis += fraction - offset_minutes(&mut rest).unwrap_or(0) * 60_000;
            }
        }
    }
    Some((millis, rest))
}

/// The end of a date that EMF passes over although it changes the meaning, such as `+01:00`.
pub(crate) fn ignored_tail(text: &str) -> Option<&str> {
    let tail = parse(text)?.1.trim();
    (!matches!(tail, "" | "Z" | "UTC" | "GMT" | "+0000" | "+00:00")).then_some(tail)
}

/// Takes a number after each separator, or takes nothing.
fn fields<const N: usize>(text: &mut &str, separators: [&str; N]) -> Option<[i64; N]> {
    let (mut rest, mut numbers) = (*text, [0; N]);
    for (number, separator) in numbers.iter_mut().zip(separators) {
        rest = rest.strip_prefix(separator)?.trim_start_matches([' ', '\t']);
        let digits;
        (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        // Nine digits allow for nanoseconds; a year of that size would overflow.
        *number = digits.parse().ok().filter(|_| digits.len() <= if separator.is_empty() { 8 } else { 9 })?;
    }
    *text = rest;
    Some(numbers)
}

fn offset_minutes(text: &mut &str) -> Option<i64> {
    let mut rest = *text;
    let sign = if rest.trim_start_matches("GMT").starts_with('-') { "-" } else { "+" };
    let [hours, minutes] = match rest.strip_prefix("GMT") {
        Some(after) => {
            rest = after;
            fields(&mut rest, [sign, ":"])?
        }
        None => fields(&mut rest, [sign]).filter(|_| text.len() - rest.len() == 5).map(|[n]| [n / 100, n % 100])?,
    };
    *text = rest;
    Some((hours * 60 + minutes) * if sign == "-" { -1 } else { 1 })
}

/// Years are counted from March, so that a leap day ends its year.
fn days_since_1970(year: i64, month: i64, day: i64) -> i64 {
    let months = year * 12 + month - 3;
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 719_469
}

/// The form that EMF writes.
pub(crate) fn print(millis: i64) -> String {
    let (days, time) = (millis.div_euclid(DAY), millis.rem_euclid(DAY));
    let estimate = 1970 + (days * 400).div_euclid(146_097);
    let year = (estimate - 1..=estimate + 1).rfind(|&year| days_since_1970(year, 1, 1) <= days).unwrap_or(estimate);
    let month = (1..=12).rfind(|&month| days_since_1970(year, month, 1) <= days).unwrap_or(1);
    let day = days - days_since_1970(year, month, 0);
    let (hour, minute, second, fraction) = (time / 3_600_000, time / 60_000 % 60, time / 1000 % 60, time % 1000);
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{fraction:03}+0000")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_from_1970() {
        assert_eq!(parse("1970-01-01"), Some((0, "")));
        assert_eq!(parse("2001-09-09T03:46:40.000+0200"), Some((1_000_000_000_000, "")));
    }

    #[test]
    fn names_a_tail_that_matters() {
        assert_eq!(ignored_tail("2021-03-04T05:06:07.089+01:00"), Some("+01:00"));
        assert_eq!(ignored_tail("2021-03-04 05:06"), Some("05:06"));
        assert_eq!(ignored_tail("2021-03-04T05:06:07Z"), None);
    }

    proptest::proptest! {
        #[test]
        fn reads_what_it_prints(millis in -60_000_000_000_000_i64..200_000_000_000_000) {
            let text = print(millis);
            assert_eq!(parse(&text), Some((millis, "")));
        }
    }
}
