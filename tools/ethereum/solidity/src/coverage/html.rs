//! Writes coverage as one page, which loads nothing and has no script.

use std::fmt;
use std::io::{self, Write};

use super::{Branch, Coverage, FileCoverage, Share};

const STYLE: &str = include_str!("page.css");

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {}", self.run, self.all)
    }
}

fn cell(share: Share) -> String {
    match (100 * share.run).checked_div(share.all) {
        Some(percent) => format!(
            "<td><meter max=100 low=70 high=90 optimum=100 value={percent}></meter> {percent}% <small>{share}</small>"
        ),
        None => "<td><small>none</small>".to_owned(),
    }
}

impl Coverage<'_> {
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let name = |path: &str| escaped(&self.path(path).to_string_lossy());
        writeln!(out, "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<title>Coverage</title>")?;
        writeln!(
            out,
            "<meta name=viewport content='width=device-width'>\n<style>\n{STYLE}</style>\n<h1>Coverage</h1>"
        )?;
        writeln!(out, "<table class=summary>\n<tr><th>file<th>lines<th>branches<th>functions")?;
        for (number, (path, file)) in self.files.iter().enumerate() {
            let shares =
                [file.line_runs().collect(), file.side_runs().collect(), file.function_runs().collect()];
            writeln!(out, "<tr><td><a href=#f{number}>{}</a>{}", name(path), shares.map(cell).concat())?;
        }
        let functions = self.files.values().flat_map(FileCoverage::function_runs).collect();
        writeln!(
            out,
            "<tr class=total><td>all{}\n</table>",
            [self.lines(), self.branches(), functions].map(cell).concat()
        )?;
        writeln!(out, "<table class=summary>\n<tr><th>contract<th>opcodes")?;
        for (contract, share) in &self.contracts {
            writeln!(out, "<tr><td>{}{}", escaped(&contract.name), cell(*share))?;
        }
        writeln!(out, "</table>")?;
        if self.strangers > 0 {
            writeln!(out, "<p>Programs that ran and are not in the project: {}.", self.strangers)?;
        }
        for (number, (path, file)) in self.files.iter().enumerate() {
            writeln!(out, "<h2 id=f{number}>{}</h2>", name(path))?;
            listing(file, out)?;
        }
        Ok(())
    }
}

fn listing(file: &FileCoverage, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<table class=source>\n<tr><th>line<th>runs<th>")?;
    let mut branches = file.branches.values().peekable();
    for (text, line) in file.source.text.lines().zip(1..) {
        let own: Vec<_> =
            std::iter::from_fn(|| branches.next_if(|branch| branch.location.line <= line)).collect();
        let (class, hits) = match file.lines.get(&line) {
            None => ("plain", String::new()),
            Some(0) => ("missed", "0".to_owned()),
            Some(hits) if own.iter().any(|branch| branch.taken.contains(&0)) => ("partial", hits.to_string()),
            Some(hits) => ("run", hits.to_string()),
        };
        writeln!(out, "<tr class={class}><td>{line}<td>{hits}<td><code>{}</code>", escaped(text))?;
        for remark in own.into_iter().flat_map(remarks) {
            writeln!(out, "<tr class=remark><td><td><td>{}", escaped(&remark))?;
        }
    }
    writeln!(out, "</table>")
}

/// A branch that was never reached needs no remark, unless it has a remedy.
fn remarks<'b>(branch: &'b Branch) -> impl Iterator<Item = String> + 'b {
    let is_notable = |&side: &usize| {
        branch.taken[side] == 0 && (branch.taken[1 - side] > 0 || branch.remedies[side].is_some())
    };
    (0..2).filter(is_notable).map(|side| {
        let way = match (branch.leads[side], branch.leads[1 - side]) {
            (Some(line), other) if other != Some(line) => format!("never went on to line {line}"),
            (None, Some(line)) if branch.taken[1 - side] > 0 => format!("always went on to line {line}"),
            _ => "never went one of its two ways".to_owned(),
        };
        let remedy =
            branch.remedies[side].iter().map(|call| format!(" To go that way: {call}")).collect::<String>();
        format!("The branch at column {} {way}.{remedy}", branch.location.column)
    })
}
