//! What all HTML reports share: one page that needs no network, in light and dark.
//!
//! `page.css` has the classes `card`, `notice`, `scroll`, `muted`, `number`, `badge`, `good`, `warn` and `bad`, and the
//! colours `--ink`, `--muted`, `--line`, `--accent`, `--good`, `--warn` and `--bad`.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A whole page, with `title` as its heading.
pub fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                (generator())
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                main {
                    h1 { (title) }
                    (body)
                    footer { "Written by wellform " (env!("CARGO_PKG_VERSION")) "." }
                }
            }
        }
    };
    page.into_string() + "\n"
}

/// Whether `bytes` are a page that [`page`] made, so that a new one may take its place.
pub fn is_ours(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, generator().0.as_bytes()).is_some()
}

fn generator() -> Markup {
    html! { meta name="generator" content="wellform"; }
}

/// A row of headline figures, each with its caption.
pub fn tiles(figures: &[(String, &str)]) -> Markup {
    html! {
        div.tiles {
            @for (figure, caption) in figures {
                div.card { b { (figure) } span.muted { (caption) } }
            }
        }
    }
}

/// `text`, with what it has between backticks as code.
pub fn with_code(text: &str) -> Markup {
    html! { @for (at, part) in text.split('`').enumerate() { @if at % 2 == 1 { code { (part) } } @else { (part) } } }
}
