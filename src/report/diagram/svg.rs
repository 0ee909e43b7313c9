//! A scene as SVG. Its colours and fonts come from the page's style sheet.

use maud::{Markup, html};

use super::layout::{self, Point, Route, Size, lay_out};
use super::scene::{Link, Object, Role, Scene};
use crate::phrase::counted;

const LINE: f32 = 17.0;
const PADDING: f32 = 10.0;
/// The height of a link from an object to itself, with its label.
const LOOP: f32 = 34.0;
/// A diagram that is too wide for the page shrinks to this share of its size, and then scrolls.
const LEAST_SCALE: f32 = 0.7;

pub fn draw(scene: &Scene, description: &str) -> Markup {
    let (loops, links): (Vec<&Link>, Vec<&Link>) = scene.links.iter().partition(|link| link.from == link.to);
    let loops_of = |index: usize| loops.iter().copied().filter(|link| link.from == index).collect::<Vec<_>>();
    let sizes: Vec<_> =
        scene.objects.iter().enumerate().map(|(index, object)| room(object, &loops_of(index))).collect();
    let label = |link: &Link| Size { width: text_width(&link.label) * 0.9, height: LINE - 3.0 };
    let ends: Vec<_> =
        links.iter().map(|link| layout::Link { from: link.from, to: link.to, label: label(link) }).collect();
    let layout = lay_out(&sizes, &ends);
    let (width, height) = (layout.size.width.ceil(), layout.size.height.ceil());
    html! {
        div.scroll {
            svg.diagram role="img" aria-label=(description) viewBox={ "0 0 " (width) " " (height) }
                style={ "max-width:" (width) "px;min-width:" ((width * LEAST_SCALE).round()) "px" } {
                @for (index, (object, &(centre, size))) in scene.objects.iter().zip(&layout.boxes).enumerate() {
                    (draw_object(object, centre, size.width))
                    (draw_loop(&loops_of(index), Point { y: centre.y - box_height(object) / 2.0, ..centre }))
                }
                @for (link, route) in links.iter().zip(&layout.routes) { (draw_link(link, route)) }
            }
        }
        @if scene.hidden > 0 {
            p.muted { "Not shown: " (counted(scene.hidden, "other object")) "." }
        }
    }
}

/// The text of a box, line by line, each with its style.
fn lines(object: &Object) -> impl Iterator<Item = (Option<&str>, &str)> {
    let class = (Some(if object.name.is_some() { "kind" } else { "title" }), object.class.as_str());
    let name = object.name.as_deref().map(|name| (Some("title"), name));
    [class].into_iter().chain(name).chain(object.lines.iter().map(|line| (None, line.as_str())))
}

fn box_height(object: &Object) -> f32 {
    lines(object).count() as f32 * LINE + 1.5 * PADDING
}

/// The room for a box, and for its loop. That is kept free below it too, so that the box stays in the middle.
fn room(object: &Object, loops: &[&Link]) -> Size {
    let text = lines(object).map(|(_, line)| text_width(line)).fold(text_width(&loop_label(loops)), f32::max);
    let height = box_height(object) + if loops.is_empty() { 0.0 } else { 2.0 * LOOP };
    Size { width: text.max(50.0) + 2.0 * PADDING, height }
}

/// A little more than `text` takes in the usual system fonts.
fn text_width(text: &str) -> f32 {
    let width = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | '\'' => 4.8,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '\u{2000}'.. => 14.0,
        _ if letter.is_uppercase() => 10.4,
        _ => 8.6,
    };
    text.chars().map(width).sum()
}

fn draw_object(object: &Object, centre: Point, width: f32) -> Markup {
    let height = box_height(object);
    let (left, top) = ((centre.x - width / 2.0).round(), (centre.y - height / 2.0).round());
    html! {
        g.object.read[object.role == Role::Read].culprit[object.role == Role::Culprit] {
            rect x=(left) y=(top) width=(width.round()) height=(height) rx="6" {}
            @for (row, (style, line)) in lines(object).enumerate() {
                text class=[style] x=(left + PADDING) y=(top + (row + 1) as f32 * LINE + 3.0) { (line) }
            }
        }
    }
}

fn loop_label(loops: &[&Link]) -> String {
    loops.iter().map(|link| link.label.as_str()).collect::<Vec<_>>().join(", ")
}

/// One arc for all the links from a box to itself, above the middle of its upper edge.
fn draw_loop(loops: &[&Link], top: Point) -> Markup {
    let (x, y) = (top.x.round(), top.y.round());
    html! {
        @if !loops.is_empty() {
            g.link.read[loops.iter().any(|link| link.is_read)] {
                path d=(format!("M{},{y} c0,-22 32,-22 32,-6", x - 16.0)) {}
                polygon points=(format!("{},{y} {},{back} {},{back}", x + 16.0, x + 11.0, x + 20.0, back = y - 9.0)) {}
                text x=(x) y=(y - 22.0) text-anchor="middle" { (loop_label(loops)) }
            }
        }
    }
}

fn draw_link(link: &Link, route: &Route) -> Markup {
    let (start, end) = (route.points[0], route.points[route.points.len() - 1]);
    let heading = (end.x - start.x).signum();
    let shape = |at: Point, corners: &[(f32, f32)]| {
        let corners =
            corners.iter().map(|(along, across)| format!("{:.0},{:.0}", at.x + heading * along, at.y + across));
        corners.collect::<Vec<_>>().join(" ")
    };
    // The line leaves and arrives level, under the diamond and the arrowhead.
    let mut points = route.points.clone();
    points.insert(1, Point { x: start.x + heading * 8.0, ..start });
    *points.last_mut().expect("a route has two ends") = Point { x: end.x - heading * 8.0, ..end };
    let curves = points.windows(2).map(|pair| {
        let middle = pair[0].x.midpoint(pair[1].x);
        format!(" C{middle:.0},{:.0} {middle:.0},{y:.0} {:.0},{y:.0}", pair[0].y, pair[1].x, y = pair[1].y)
    });
    html! {
        g.link.read[link.is_read] {
            path d=(format!("M{:.0},{:.0}{}", start.x, start.y, curves.collect::<String>())) {}
            @if link.contains { polygon points=(shape(start, &[(0.0, 0.0), (6.0, 4.0), (12.0, 0.0), (6.0, -4.0)])) {} }
            polygon points=(shape(end, &[(0.0, 0.0), (-9.0, 4.0), (-9.0, -4.0)])) {}
            text x=(route.label.x.round()) y=(route.label.y.round() - 5.0) text-anchor="middle" { (link.label) }
        }
    }
}
