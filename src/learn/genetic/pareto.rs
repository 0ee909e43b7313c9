//! NSGA-II's ranking: fronts of points that no other dominates, and the crowding distance within a front.

/// A solution's objectives, all to be maximised. An objective that is not in use is constant.
pub(super) type Point = [f64; 3];

fn dominates(a: &Point, b: &Point) -> bool {
    a[0] >= b[0] && a[1] >= b[1] && a[2] >= b[2] && a != b
}

/// The indexes of the points, front by front, best first.
pub(super) fn fronts(points: &[Point]) -> Vec<Vec<usize>> {
    // In descending order a point comes after all that dominate it, so one pass places each for good.
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[b].partial_cmp(&points[a]).expect("objectives are numbers"));
    let mut fronts: Vec<Vec<usize>> = Vec::new();
    for point in order {
        let beats = |&other: &usize| dominates(&points[other], &points[point]);
        let rank = fronts.partition_point(|front| front.iter().rev().any(beats));
        match fronts.get_mut(rank) {
            Some(front) => front.push(point),
            None => fronts.push(vec![point]),
        }
    }
    fronts
}

/// Adds Deb's crowding distance to `distances`, for each point of `front`.
pub(super) fn add_crowding(points: &[Point], front: &mut [usize], distances: &mut [f64]) {
    for objective in [0, 1, 2] {
        let value = |point: usize| points[point][objective];
        front.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        let (least, greatest) = (front[0], front[front.len() - 1]);
        let span = value(greatest) - value(least);
        if span > 0.0 {
            (distances[least], distances[greatest]) = (f64::INFINITY, f64::INFINITY);
            front.windows(3).for_each(|near| distances[near[1]] += (value(near[2]) - value(near[0])) / span);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// The definition: take away the points that nothing left dominates, again and again.
    fn plain_fronts(points: &[Point]) -> Vec<Vec<usize>> {
        let beats = |a: Point, b: Point| (0..3).all(|i| a[i] >= b[i]) && (0..3).any(|i| a[i] > b[i]);
        let (mut left, mut fronts): (Vec<usize>, _) = ((0..points.len()).collect(), Vec::new());
        while !left.is_empty() {
            let (beaten, front) = left.iter().partition(|&&b| left.iter().any(|&a| beats(points[a], points[b])));
            fronts.push(front);
            left = beaten;
        }
        fronts
    }

    #[test]
    fn fronts_agree_with_the_definition() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for round in 0..300 {
            let levels = [2 + round % 9, 2 + round % 5, 1 + round % 4];
            let points: Vec<Point> =
                (0..round % 61).map(|_| levels.map(|n| random.random_range(0..n).into())).collect();
            let mut fronts = fronts(&points);
            fronts.iter_mut().for_each(|front| front.sort());
            assert_eq!(fronts, plain_fronts(&points));
        }
    }

    #[test]
    fn crowding_favours_the_ends_and_the_lonely() {
        let points = [[1.0, 7.0, 0.0], [8.0, 0.0, 0.0], [0.0, 8.0, 0.0], [2.0, 4.0, 0.0]];
        let mut distances = [0.0; 4];
        add_crowding(&points, &mut [0, 1, 2, 3], &mut distances);
        assert_eq!(distances, [2.0 / 8.0 + 4.0 / 8.0, f64::INFINITY, f64::INFINITY, 7.0 / 8.0 + 7.0 / 8.0]);
    }
}
