//! Formal text on a page: modules, grammars, cells, rules and the graph.

use itertools::Itertools;

use super::Html;
use crate::model::{
    Alternative, Cell, Content, Graph, Inline, Row, Rule, Source, Style, TargetId, Text, Token, Tone,
};

impl Html<'_> {
    pub fn formal(&mut self, class: &str, text: &[Token]) {
        self.element("span", &[("class", format!("formal {class}").trim_end())], |html| html.tokens(text));
    }

    pub fn tokens(&mut self, text: &[Token]) {
        for part in text.chunk_by(|first, second| first.changes == second.changes) {
            let write = |html: &mut Self| part.iter().for_each(|token| html.token(token));
            if part[0].changes { self.element("mark", &[], write) } else { write(self) }
        }
    }

    fn token(&mut self, token: &Token) {
        let class = match token.style {
            Style::Plain => "",
            Style::Terminal => "terminal",
            Style::Sign => "sign",
            Style::Subscript => "subscript",
            Style::Variable => "variable",
            Style::Literal => "literal",
            Style::Sort => "sort",
            Style::Cell => "cell",
            Style::Notation => "notation",
        };
        let hint = token.hint.as_deref().unwrap_or_default();
        match token.link {
            Some(target) => {
                self.out.leaf("a", &[("class", class), ("href", &self.address(target))], &token.text)
            }
            None if class.is_empty() => self.out.text(&token.text),
            None => self.out.leaf("span", &[("class", class), ("title", hint)], &token.text),
        }
    }

    fn notes(&mut self, notes: &[Inline]) {
        if !notes.is_empty() {
            self.element("p", &[("class", "note")], |html| html.inlines(notes));
        }
    }

    /// What one click shows: the uses of these targets, and the source.
    fn drawer(&mut self, targets: &[TargetId], source: Option<&Source>) {
        let used =
            targets.iter().map(|&id| &self.document.targets[id]).filter(|target| !target.uses.is_empty());
        let count =
            used.clone().flat_map(|target| &target.uses).flat_map(|(_, users)| users).unique().count();
        let summary = match count {
            0 if source.is_none() => return,
            0 => "source".to_owned(),
            1 => "1 use".to_owned(),
            _ => format!("{count} uses"),
        };
        self.element("details", &[("class", "drawer")], |html| {
            html.out.leaf("summary", &[], &summary);
            html.element("div", &[], |html| {
                for (target, (relation, users)) in
                    used.flat_map(|target| target.uses.iter().map(move |uses| (target, uses)))
                {
                    html.element("p", &[("class", "relation")], |html| {
                        html.out.leaf("code", &[], &target.name);
                        html.out.text(&format!(" is {}", <&str>::from(*relation)));
                    });
                    html.element("ul", &[], |html| {
                        users.iter().for_each(|&user| html.element("li", &[], |html| html.entry(user, &[])))
                    });
                }
                if let Some(Source { place, text }) = source {
                    html.out.leaf("p", &[("class", "relation")], place);
                    html.element("pre", &[], |html| html.out.leaf("code", &[], text));
                }
            });
        });
    }

    pub fn module(&mut self, id: TargetId, attributes: &str, imports: &[Text], notes: &[Inline]) {
        let target = &self.document.targets[id];
        self.element("div", &[("class", "module"), ("id", &target.anchor)], |html| {
            html.element("p", &[], |html| {
                html.span("word", "module ");
                html.out.leaf("a", &[("class", "name"), ("href", &html.address(id))], &target.name);
                html.span("remark", attributes);
                for (position, import) in imports.iter().enumerate() {
                    html.span("word", if position == 0 { " imports " } else { ", " });
                    html.tokens(import);
                }
            });
            html.notes(notes);
            html.drawer(&[id], None);
        });
    }

    pub fn alternative(&mut self, line: &Alternative) {
        let mut anchors = line.declares.iter().map(|&id| self.document.targets[id].anchor.as_str());
        let (own, sort) = (anchors.next_back().unwrap_or_default(), anchors.next().unwrap_or_default());
        let class = match line.sign {
            _ if !line.left.is_empty() => "line opens",
            ">" => "line looser",
            _ => "line",
        };
        self.element("div", &[("class", class), ("id", own)], |html| {
            html.element("span", &[("class", "left"), ("id", sort)], |html| html.tokens(&line.left));
            html.out.leaf("span", &[("class", "between")], line.sign);
            html.element("div", &[("class", "right")], |html| {
                html.element("span", &[("class", "formal")], |html| {
                    html.tokens(&line.right);
                    for (target, text) in &line.others {
                        html.span("notation", "\u{a0}\u{a0}|  ");
                        let anchor = &html.document.targets[*target].anchor;
                        html.element("span", &[("id", anchor)], |html| html.tokens(text));
                    }
                });
                html.element("span", &[("class", "tags")], |html| {
                    html.span("remark", &line.attributes);
                    html.span("precedence", &line.precedence);
                });
                html.notes(&line.notes);
            });
            let declared = line.declares.iter().copied().chain(line.others.iter().map(|(target, _)| *target));
            html.drawer(&declared.collect_vec(), Some(&line.source).filter(|source| !source.text.is_empty()));
        });
    }

    pub fn cells(&mut self, cells: &[Cell]) {
        for cell in cells {
            let target = &self.document.targets[cell.target];
            let (class, anchor) = match cell.content {
                Content::Leaf { .. } => ("box", &*target.anchor),
                Content::Cells(_) => ("box parent", &*target.anchor),
                Content::Elsewhere => ("box elsewhere", ""),
            };
            self.element("div", &[("class", class), ("id", anchor)], |html| {
                html.element("p", &[("class", "tag")], |html| {
                    html.token(
                        &Token::new(target.name.trim_matches(['<', '>']), Style::Cell).to(cell.target),
                    );
                    html.span("remark", &cell.remark);
                });
                html.drawer(&[cell.target], None);
                if let Content::Leaf { sort, initial } = &cell.content {
                    html.element("p", &[("class", "holds")], |html| {
                        html.token(sort);
                        html.span("word", " starts as ");
                        html.formal("", initial);
                    });
                }
                html.notes(&cell.notes);
                if let Content::Cells(children) = &cell.content {
                    html.element("div", &[("class", "children")], |html| html.cells(children));
                }
            });
        }
    }

    pub fn rules(&mut self, rules: &[Rule]) {
        let class = if rules[0].has_cells() { "rules cellular" } else { "rules bare" };
        self.element("div", &[("class", class)], |html| rules.iter().for_each(|rule| html.rule(rule)));
    }

    fn rule(&mut self, rule: &Rule) {
        let target = &self.document.targets[rule.target];
        self.element("div", &[("class", "rule"), ("id", &target.anchor)], |html| {
            html.out.leaf(
                "a",
                &[("class", "number"), ("href", &html.address(rule.target))],
                &format!("({})", target.number),
            );
            if rule.has_cells() {
                html.tags(rule);
            }
            rule.rows.iter().for_each(|row| html.row(rule, row));
            for (position, (word, condition)) in rule.conditions.iter().enumerate() {
                html.element("div", &[("class", "condition")], |html| {
                    html.span("word", word);
                    html.formal("", condition);
                    if !rule.has_cells() && position + 1 == rule.conditions.len() {
                        html.tags(rule);
                    }
                });
            }
            html.notes(&rule.notes);
            html.drawer(&[], Some(&rule.source));
        });
    }

    fn tags(&mut self, rule: &Rule) {
        self.element("span", &[("class", "tags")], |html| {
            html.span("label", rule.label.as_deref().unwrap_or_default());
            html.span("remark", &rule.remark);
            let Some(badge) = &rule.badge else { return };
            let class = match badge.tone {
                Tone::Good => "badge good",
                Tone::Doubtful => "badge doubtful",
                Tone::Bad => "badge bad",
            };
            html.span(class, &badge.text);
        });
    }

    fn row(&mut self, rule: &Rule, row: &Row) {
        let class = match row.after {
            None => "row reads",
            Some(_) if row.is_stacked => "row writes stacked",
            Some(_) => "row writes",
        };
        self.element("div", &[("class", class)], |html| {
            if rule.has_cells() {
                html.element("span", &[("class", "name")], |html| {
                    (0..row.depth).for_each(|_| html.out.raw("<i></i>"));
                    html.tokens(row.cell.as_slice());
                });
            }
            let Some(after) = &row.after else { return html.last_side("before", &row.before, rule) };
            html.formal("before", &row.before);
            html.element("span", &[("class", "result")], |html| {
                html.out.leaf("span", &[("class", "between")], rule.sign);
                html.last_side("after", after, rule);
            });
        });
    }

    /// A rule without cells has its tags at the end of its last line.
    fn last_side(&mut self, class: &str, text: &[Token], rule: &Rule) {
        self.element("span", &[("class", &format!("last {class}"))], |html| {
            html.formal("", text);
            if !rule.has_cells() && rule.conditions.is_empty() {
                html.tags(rule);
            }
        });
    }

    pub fn graph(&mut self, graph: &Graph) {
        let (width, view) = (graph.width.to_string(), format!("0 0 {} {}", graph.width, graph.height));
        self.element("svg", &[("class", "graph"), ("width", &width), ("viewBox", &view)], |html| {
            for edge in &graph.edges {
                let curves = edge.points.iter().tuple_windows().map(|((left, top), (right, bottom))| {
                    let middle = (top + bottom) / 2;
                    format!("M{left} {top}C{left} {middle} {right} {middle} {right} {bottom}")
                });
                html.out.leaf("path", &[("d", &curves.collect::<String>())], "");
            }
            for node in &graph.nodes {
                let [left, top, width, height, across, down] = [
                    node.left,
                    node.top,
                    node.width,
                    node.height,
                    node.left + node.width / 2,
                    node.top + node.height / 2,
                ]
                .map(|length| length.to_string());
                html.element("a", &[("href", &html.address(node.target))], |html| {
                    html.out.leaf(
                        "rect",
                        &[("x", &left), ("y", &top), ("width", &width), ("height", &height), ("rx", "4")],
                        "",
                    );
                    html.out.leaf(
                        "text",
                        &[("x", &across), ("y", &down)],
                        &html.document.targets[node.target].name,
                    );
                });
            }
        });
    }
}
