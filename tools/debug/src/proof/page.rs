//! Proofs as one HTML page, which loads nothing and runs no script: a graph for each claim, and beside it the
//! details of the branch that was clicked.

use std::fmt::{self, Write};

use itertools::Itertools;
use kcore::place::Place;
use kcore::{Id, Sources};
use kite_symbolic::proof::{End, Origin};
use rustc_hash::FxHashSet;

use super::{BranchId, Proof, graph};
use crate::part::Part;
use crate::rules;
use crate::spelling::Speller;
use crate::text::{Text, Tone, counted};
use crate::view::{Detail, View, source};
use crate::why::Question;

/// How many branches of a claim are drawn, besides those along the path that fails.
const MOST_BRANCHES: usize = 500;
/// How many of a branch's last rules, and of its last conjuncts, are listed.
const MOST_LISTED: usize = 40;

pub struct Page<'s> {
    sources: &'s Sources,
    title: String,
    contents: String,
    claims: String,
    /// Whether some branch's details are shown before any is clicked.
    has_opening: bool,
}

/// Text that stays text in HTML and SVG, in an attribute too.
pub struct Escaped<'t>(pub &'t str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '&' => out.write_str("&amp;"),
            '"' => out.write_str("&quot;"),
            _ => out.write_char(character),
        })
    }
}

pub fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Faint => "faint",
        Tone::Strong => "strong",
        Tone::Cell => "cell",
        Tone::Good => "good",
        Tone::Doubtful => "doubtful",
        Tone::Bad => "bad",
    }
}

impl<'s> Page<'s> {
    pub fn new(title: &str, sources: &'s Sources) -> Page<'s> {
        Page {
            sources,
            title: title.to_owned(),
            contents: String::new(),
            claims: String::new(),
            has_opening: false,
        }
    }

    pub fn add(&mut self, mut proof: Proof) {
        // A string takes every write.
        _ = self.write_claim(&mut proof);
    }

    fn write_claim(&mut self, proof: &mut Proof) -> fmt::Result {
        let (sources, claim, index) = (self.sources, proof.claim(), proof.summary.claim.index() + 1);
        let (tone, verdict, name) =
            (class(proof.summary.tone), Escaped(&proof.summary.verdict), Escaped(&claim.name));
        let badge = format!(r#"<span class="verdict {tone}">{verdict}</span>"#);
        writeln!(self.contents, r##"<li>{badge} <a href="#claim-{index}">{name}</a></li>"##)?;

        let (out, place) = (&mut self.claims, Place::new(sources, claim.span).to_string());
        writeln!(
            out,
            r#"<section id="claim-{index}"><h2>{badge} {name} <small>{}</small></h2>"#,
            Escaped(&place)
        )?;
        block(out, &source::excerpt(sources, claim.span, usize::MAX))?;
        block(out, &proof.details())?;

        let speller = Speller::new(proof.probe.theory());
        let failing = proof.failed.into_iter().flat_map(|failed| proof.around(failed, usize::MAX));
        let drawn = proof.branches.ids().take(MOST_BRANCHES).chain(failing).sorted().dedup().collect_vec();
        let guards = drawn.iter().map(|&id| (id, proof.guard(id, &speller, sources))).collect_vec();
        let anchor = |branch: BranchId| format!("claim-{index}-branch-{}", branch.number());
        writeln!(out, r#"<div class="graph">"#)?;
        graph::draw(out, proof, &guards, anchor)?;
        writeln!(out, "</div>")?;
        if drawn.len() < proof.branches.len() {
            let (drawn, all) = (drawn.len(), proof.branches.len());
            writeln!(
                out,
                "<p>{drawn} of {all} branches are drawn. <code>kite debug</code> walks them all.</p>"
            )?;
        }
        for id in drawn {
            let is_opening = !self.has_opening && proof.failed == Some(id);
            self.has_opening |= is_opening;
            writeln!(
                out,
                r#"<aside id="{}"{}>"#,
                anchor(id),
                if is_opening { r#" class="opening""# } else { "" }
            )?;
            write_branch(out, proof, id, &speller, sources)?;
            writeln!(out, "</aside>")?;
        }
        writeln!(out, "</section>")
    }
}

fn write_branch(
    out: &mut String,
    proof: &mut Proof,
    id: BranchId,
    speller: &Speller,
    sources: &Sources,
) -> fmt::Result {
    let (tone, ending) = proof.ending(id);
    let name = Escaped(&proof.claim().name);
    writeln!(
        out,
        r#"<h2>Branch {} <span class="{}">{ending}</span> <small>{name}</small></h2>"#,
        id.number(),
        class(tone)
    )?;
    let (branch, folded) = (&proof.branches[id], FxHashSet::default());
    let (view, last) = (View { speller, folded: &folded, detail: Detail::Brief }, branch.leg.last.clone());
    let before = branch.parent.map(|parent| &proof.branches[parent].leg.last);

    let (new, mut condition) = (proof.assumptions(before, &last), Text::default());
    list(&mut condition, &proof.path_condition(&last), "conjunct", |text, conjunct| {
        text.line(0)
            .add(if new.contains(conjunct) { Tone::Strong } else { Tone::Faint }, speller.term(conjunct));
    });
    let mut moves = Text::default();
    list(&mut moves, &branch.leg.moves, "step", |text, origin| match *origin {
        Origin::Rule(rule) => {
            let sentence = rules::sentence(sources, &speller.theory.rules[rule]);
            text.line(0).add(Tone::Faint, format!("{}  ", sentence.place)).add(Tone::Plain, sentence.text);
        }
        other => _ = text.line(0).add(Tone::Plain, proof.describe(other, sources)),
    });
    let [first, end] =
        [before.unwrap_or(branch.leg.first()), &last].map(|state| Part::Symbolic(state.term.clone()));
    let why = match branch.end {
        End::Failed => proof.explain(speller, sources, &last, Question::Stuck).text(""),
        _ => Text::default(),
    };
    let parts = [
        ("Why it is stuck", why),
        ("Path condition", condition),
        ("Last state", view.configuration(&end)),
        ("What the branch changed", view.changes(&first, &end)),
        ("Steps", moves),
    ];
    for (heading, text) in parts.iter().filter(|(_, text)| !text.lines().is_empty()) {
        writeln!(out, "<h3>{heading}</h3>")?;
        block(out, text)?;
    }
    Ok(())
}

/// The last few of `items`.
fn list<T>(text: &mut Text, items: &[T], noun: &str, add: impl Fn(&mut Text, &T)) {
    let earlier = items.len().saturating_sub(MOST_LISTED);
    if earlier > 0 {
        text.line(0).add(Tone::Faint, format!("… after {}", counted(earlier, noun)));
    }
    items[earlier..].iter().for_each(|item| add(text, item));
}

fn block(out: &mut String, text: &Text) -> fmt::Result {
    let span = |(tone, text): &(Tone, String)| match tone {
        Tone::Plain => Escaped(text).to_string(),
        _ => format!(r#"<span class="{}">{}</span>"#, class(*tone), Escaped(text)),
    };
    match text.lines().iter().map(|line| line.spans().iter().map(span).join("")).join("\n") {
        none if none.is_empty() => Ok(()),
        lines => writeln!(out, "<pre>{lines}</pre>"),
    }
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Page { contents, claims, .. }, title, style) =
            (self, Escaped(&self.title), include_str!("page.css"));
        writeln!(
            out,
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<aside class="hint"><p>Choose a branch to see its path condition, its state and its steps.</p></aside>
<h1>{title}</h1>
<ul>
{contents}</ul>
{claims}</body>
</html>"#
        )
    }
}
