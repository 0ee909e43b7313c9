//! Boxes and labelled links, placed in columns from left to right so that no box or label covers another.
//!
//! This is Sugiyama's method. Boxes stand in the even columns; a link has a waypoint in each column that it crosses,
//! and the last of them holds its label, which stands on the line.

const MARGIN: f32 = 6.0;
const COLUMN_GAP: f32 = 34.0;
const ROW_GAP: f32 = 12.0;
const SWEEPS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

/// A link between two different boxes, by their positions in the list of boxes.
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: Size,
}

/// Where a link runs.
pub struct Route {
    /// From the edge of its first box to the edge of its second. It is level at each point.
    pub points: Vec<Point>,
    /// The middle of the stretch that carries the label.
    pub label: Point,
}

pub struct Layout {
    pub size: Size,
    /// The centre and the size of each box, which is widened to its column.
    pub boxes: Vec<(Point, Size)>,
    pub routes: Vec<Route>,
}

/// A box or a waypoint.
#[derive(Default)]
struct Node {
    size: Size,
    column: usize,
    centre: Point,
    before: Vec<usize>,
    after: Vec<usize>,
}

/// Places `boxes` and `links`. Of links that form a cycle, the earlier ones point to the right.
pub fn lay_out(boxes: &[Size], links: &[Link]) -> Layout {
    let ranks = ranks(boxes.len(), links);
    let mut nodes: Vec<Node> =
        boxes.iter().zip(&ranks).map(|(&size, rank)| Node { size, column: 2 * rank, ..Node::default() }).collect();
    let chains: Vec<Vec<usize>> = links.iter().map(|link| chain(&mut nodes, link)).collect();
    let mut columns = vec![Vec::new(); nodes.iter().map(|node| node.column + 1).max().unwrap_or(0)];
    for (index, node) in nodes.iter().enumerate() {
        columns[node.column].push(index);
    }
    for sweep in 0..=SWEEPS {
        let count = columns.len();
        for column in (0..count).map(|at| if sweep % 2 == 0 { at } else { count - 1 - at }) {
            settle(&mut nodes, &mut columns[column], sweep);
        }
    }
    let size = spread(&mut nodes, &columns);
    let routes = links.iter().zip(&chains).map(|(link, chain)| route(&nodes, link, chain)).collect();
    Layout { size, boxes: nodes[..boxes.len()].iter().map(|node| (node.centre, node.size)).collect(), routes }
}

/// A rank for each box, such that linked boxes differ.
fn ranks(count: usize, links: &[Link]) -> Vec<usize> {
    let mut precedes = vec![vec![false; count]; count];
    for link in links {
        let (left, right) = if precedes[link.to][link.from] { (link.to, link.from) } else { (link.from, link.to) };
        let mut later = precedes[right].clone();
        later[right] = true;
        for (_, row) in precedes.iter_mut().enumerate().filter(|(index, row)| *index == left || row[left]) {
            row.iter_mut().zip(&later).for_each(|(known, new)| *known |= new);
        }
    }
    let earlier = |node: usize| precedes.iter().enumerate().filter(move |(_, row)| row[node]).map(|(index, _)| index);
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|&node| earlier(node).count());
    let mut ranks = vec![0; count];
    for node in order {
        ranks[node] = earlier(node).map(|other| ranks[other] + 1).max().unwrap_or(0);
    }
    ranks
}

/// Adds the waypoints of `link`, and gives its nodes from left to right.
fn chain(nodes: &mut Vec<Node>, link: &Link) -> Vec<usize> {
    let mut ends = [link.from, link.to];
    ends.sort_by_key(|&end| nodes[end].column);
    let last = nodes[ends[1]].column - 1;
    let mut chain = vec![ends[0]];
    for column in nodes[ends[0]].column + 1..=last {
        chain.push(nodes.len());
        nodes.push(Node {
            size: if column == last { Size { height: 2.0 * link.label.height, ..link.label } } else { Size::default() },
            column,
            ..Node::default()
        });
    }
    chain.push(ends[1]);
    for pair in chain.windows(2) {
        nodes[pair[0]].after.push(pair[1]);
        nodes[pair[1]].before.push(pair[0]);
    }
    chain
}

/// Moves each node of a column as near to the height of its neighbours as it can be without an overlap.
fn settle(nodes: &mut [Node], column: &mut [usize], sweep: usize) {
    let wish = |index: usize| {
        let node = &nodes[index];
        let sides: &[&[usize]] = match sweep {
            SWEEPS => &[&node.before, &node.after],
            _ if sweep.is_multiple_of(2) => &[&node.before],
            _ => &[&node.after],
        };
        let heights: Vec<f32> = sides.concat().iter().map(|&other| nodes[other].centre.y).collect();
        if heights.is_empty() { node.centre.y } else { heights.iter().sum::<f32>() / heights.len() as f32 }
    };
    column.sort_by(|&a, &b| wish(a).total_cmp(&wish(b)));
    // Nodes that would overlap move as one block, by the mean of the shifts that they wish for.
    let (mut blocks, mut stacked, mut top) = (Vec::<(f32, usize)>::new(), Vec::new(), 0.0);
    for &index in column.iter() {
        let middle = top + nodes[index].size.height / 2.0;
        stacked.push(middle);
        top += nodes[index].size.height + ROW_GAP;
        let mut block = (wish(index) - middle, 1);
        while let Some(above) = blocks.pop_if(|above| above.0 / above.1 as f32 > block.0 / block.1 as f32) {
            block = (above.0 + block.0, above.1 + block.1);
        }
        blocks.push(block);
    }
    let shifts = blocks.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f32, count));
    for ((&index, middle), shift) in column.iter().zip(stacked).zip(shifts) {
        nodes[index].centre.y = middle + shift;
    }
}

/// Gives each column its place, moves all into view, and returns the size of the whole.
fn spread(nodes: &mut [Node], columns: &[Vec<usize>]) -> Size {
    let top = nodes.iter().map(|node| node.centre.y - node.size.height / 2.0).fold(f32::INFINITY, f32::min);
    let (mut left, mut bottom) = (MARGIN, 0.0f32);
    for column in columns {
        let width = column.iter().map(|&index| nodes[index].size.width).fold(0.0, f32::max);
        for &index in column {
            let node = &mut nodes[index];
            node.size.width = width;
            node.centre = Point { x: left + width / 2.0, y: node.centre.y - top + MARGIN };
            bottom = bottom.max(node.centre.y + node.size.height / 2.0);
        }
        left += width + COLUMN_GAP;
    }
    Size { width: (left - COLUMN_GAP + MARGIN).max(0.0), height: bottom + MARGIN }
}

fn route(nodes: &[Node], link: &Link, chain: &[usize]) -> Route {
    let last = chain.len() - 1;
    let mut points = vec![port(nodes, chain[0], chain[1])];
    for node in chain[1..last].iter().map(|&index| &nodes[index]) {
        points.extend([-0.5, 0.5].map(|side| Point { x: node.centre.x + side * node.size.width, ..node.centre }));
    }
    let label = nodes[chain[last - 1]].centre;
    points.push(port(nodes, chain[last], chain[last - 1]));
    if chain[0] != link.from {
        points.reverse();
    }
    Route { points, label }
}

/// Where the link through `waypoint` meets the box `index`. The links of one side share it out, from the top down.
fn port(nodes: &[Node], index: usize, waypoint: usize) -> Point {
    let (node, toward) = (&nodes[index], &nodes[waypoint]);
    let (side, sharing) = if toward.column > node.column { (0.5, &node.after) } else { (-0.5, &node.before) };
    let above = sharing.iter().filter(|&&other| nodes[other].centre.y < toward.centre.y).count();
    let step = (node.size.height / (sharing.len() + 1) as f32).min(14.0);
    let offset = (above as f32 - (sharing.len() - 1) as f32 / 2.0) * step;
    Point { x: node.centre.x + side * node.size.width, y: node.centre.y + offset }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn nothing_overlaps_or_leaves_the_picture(
            sizes in prop::collection::vec((20u8..200, 20u8..90), 8),
            ends in prop::collection::vec((0..8usize, 0..8usize), 0..16),
        ) {
            let boxes: Vec<_> = sizes.iter().map(|&(w, h)| Size { width: w.into(), height: h.into() }).collect();
            let label = Size { width: 50.0, height: 14.0 };
            let ends = ends.into_iter().filter(|(from, to)| from != to);
            let links: Vec<_> = ends.map(|(from, to)| Link { from, to, label }).collect();
            let layout = lay_out(&boxes, &links);
            let labels = layout.routes.iter().map(|route| (Point { y: route.label.y - 7.0, ..route.label }, label));
            let areas: Vec<_> = layout.boxes.iter().copied().chain(labels).collect();
            for (index, (at, size)) in areas.iter().enumerate() {
                prop_assert!(at.x >= size.width / 2.0 && at.x + size.width / 2.0 <= layout.size.width);
                prop_assert!(at.y >= size.height / 2.0 && at.y + size.height / 2.0 <= layout.size.height);
                for (other_at, other) in &areas[..index] {
                    let beside = (at.x - other_at.x).abs() >= (size.width + other.width) / 2.0;
                    prop_assert!(beside || (at.y - other_at.y).abs() >= (size.height + other.height) / 2.0);
                }
            }
        }
    }
}
