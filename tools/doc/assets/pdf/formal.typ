// Modules, grammars, cells, rules, examples and the graph.

#import "text.typ": *

#let tones = (good: rgb("#1b6b35"), doubtful: rgb("#7d5a00"), bad: rgb("#a52222"))

#let display(colour, body, breakable: true) = block(
  width: 100%,
  breakable: breakable,
  above: 0.9em,
  below: 0.9em,
  inset: (left: 8pt, y: 3pt),
  stroke: (left: 0.9pt + colour),
  {
    set par(justify: false, leading: 0.55em)
    set text(size: 0.95em, hyphenate: false)
    body
  },
)

// The width of the widest of these, but no more than `most`.
#let fitted(contents, most) = calc.min(most, contents.map(body => measure(body).width + 0.5pt).fold(0pt, calc.max))

#let notes(parts) = if parts != () { text(size: 0.88em, fill: muted, inlines(parts)) }

#let module(module) = block(
  width: 100%,
  sticky: true,
  inset: (y: 4.5pt),
  stroke: (y: hairline),
  par(justify: false, text(size: 0.8em, hyphenate: false, {
    anchor(module.target)
    text(fill: muted, "module ")
    strong(targets.at(module.target).name)
    if module.attributes != "" { text(fill: muted, " (" + module.attributes + ")") }
    if module.imports != () { text(fill: muted, "  imports ") + module.imports.map(tokens).join(", ") }
    if module.notes != () { linebreak() + notes(module.notes) }
  })),
)

#let grammar(lines) = display(sort-colour, breakable: lines.len() > 6, layout(size => grid(
  columns: (fitted(lines.map(line => tokens(line.left)), size.width * 0.3), 2.1em, 1fr),
  row-gutter: 0.55em,
  ..lines
    .map(line => (
      align(right, line.declares.map(anchor).join() + tokens(line.left)),
      align(right, text(fill: muted, line.sign) + h(0.55em)),
      {
        tokens(line.right)
        for (target, other) in line.others { text(fill: muted, "\u{a0}\u{a0}|  ") + anchor(target) + tokens(other) }
        let precedence = if line.precedence != "" { h(0.7em) + text(fill: sort-colour, line.precedence) }
        if line.attributes != "" or precedence != none { [ ] + h(1fr) + box(aside([#line.attributes#precedence])) }
        if line.notes != () { linebreak() + notes(line.notes) }
      },
    ))
    .flatten(),
)))

#let boxes(cells) = {
  let drawn(cell) = {
    let (kind, of) = (cell.content.is, cell.content.at("of", default: none))
    if kind != "elsewhere" { anchor(cell.target) }
    linked(cell.target, mono(targets.at(cell.target).name.slice(1, -1), weight: 700))
    if cell.remark != "" { h(0.6em) + aside(cell.remark) }
    if kind == "leaf" { linebreak() + token(of.sort) + aside(" starts as ") + tokens(of.initial) }
    if cell.notes != () { linebreak() + notes(cell.notes) }
    if kind == "cells" { block(above: 0.6em, boxes(of)) }
  }
  let (placed, column) = ((), 0)
  for cell in cells {
    let is-parent = cell.content.is == "cells"
    if is-parent and column > 0 { placed.push(grid.cell(colspan: 3 - column, [])) }
    column = if is-parent { 0 } else { calc.rem(column + 1, 3) }
    let look = if is-parent { (colspan: 3, fill: rgb("#8a805a14")) } else { (fill: white, breakable: false) }
    placed.push(grid.cell(inset: 5pt, stroke: hairline, ..look, drawn(cell)))
  }
  grid(columns: (1fr, 1fr, 1fr), gutter: 4pt, ..placed)
}

#let configuration(cells) = block(width: 100%, {
  set par(justify: false, leading: 0.5em)
  set text(size: 0.92em, hyphenate: false)
  boxes(cells)
})

#let tags(rule) = {
  let badge = rule.badge
  let parts = (
    if rule.label != none { text(fill: black, weight: 700, rule.label) },
    if rule.remark != "" { text(rule.remark) },
    if badge != none { text(fill: tones.at(badge.tone), badge.text) },
  )
  let parts = parts.filter(part => part != none)
  if parts != () { aside(parts.join(h(0.8em))) }
}

#let number(rule) = align(right, text(size: 0.9em, fill: muted, "(" + targets.at(rule.target).number + ")"))
#let word(text) = styles.at("notation")(emph(text))
#let trailing(rule) = if tags(rule) != none { [ ] + h(1fr) + box(tags(rule)) }
#let sign(rule) = align(center, styles.at("sign")(rule.sign))
#let below(rule, after) = grid(columns: (1.9em, 1fr), sign(rule), after)
#let side-by-side(rows) = rows.filter(row => row.after != none and not row.is_stacked).map(row => tokens(row.before))

#let bare-rule(rule, left) = block(breakable: false, spacing: 0.6em, grid(
  columns: (left, 1.9em, 1fr, 3.2em),
  row-gutter: 0.55em,
  ..rule.rows
    .map(row => {
      let tags = if rule.conditions == () { trailing(rule) }
      let before = anchor(rule.target) + tokens(row.before)
      if row.after == none {
        (grid.cell(colspan: 3, before + tags), number(rule))
      } else if row.is_stacked {
        (grid.cell(colspan: 3, before), number(rule), grid.cell(colspan: 4, below(rule, tokens(row.after) + tags)))
      } else {
        (before, sign(rule), tokens(row.after) + tags, number(rule))
      }
    })
    .flatten(),
  ..(rule.conditions.enumerate(start: 1).map(((position, (first, condition))) => {
    word(first) + [ ] + tokens(condition) + if position == rule.conditions.len() { trailing(rule) }
  }) + (notes(rule.notes),))
    .filter(line => line != none)
    .map(line => if rule.rows.any(row => row.is_stacked) { grid.cell(colspan: 4, pad(left: 3em, line)) } else {
      ([], [], grid.cell(colspan: 2, pad(left: 1em, line)))
    })
    .flatten(),
))

#let cellular-rule(rule, width) = {
  let name(row) = h(row.depth * 0.9em) + if row.cell != none {
    let changes = row.after != none
    linked(row.cell.link, mono(row.cell.text, weight: if changes { 700 } else { 400 }, fill: if changes { black } else { muted }))
  } + h(1em)
  let names = fitted(rule.rows.map(name) + rule.conditions.map(((first, _)) => word(first) + h(1em)), width * 0.3)
  let rows = rule.rows.map(row => if row.after == none { (name(row), grid.cell(colspan: 3, tokens(row.before))) } else if row.is_stacked {
    (name(row), grid.cell(colspan: 3, tokens(row.before)), [], grid.cell(colspan: 3, below(rule, tokens(row.after))))
  } else {
    (name(row), tokens(row.before), sign(rule), tokens(row.after))
  })
  anchor(rule.target)
  grid(columns: (1fr, 3.2em), grid(
    columns: (calc.max(names, 54pt), calc.max(fitted(side-by-side(rule.rows), width * 0.44), 70pt), 1.9em, 1fr),
    row-gutter: 0.55em,
    ..if tags(rule) != none { (grid.cell(colspan: 4, tags(rule)),) },
    ..rows.flatten(),
    ..rule.conditions.map(((first, condition)) => (word(first), grid.cell(colspan: 3, tokens(condition)))).flatten(),
    ..if rule.notes != () { (grid.cell(colspan: 4, notes(rule.notes)),) },
  ), number(rule))
}

// A rule stays on one page, unless it is so long that it might not fit.
#let rules(rules) = {
  let rows = rules.map(rule => rule.rows).flatten()
  let is-bare = rows.all(row => row.cell == none)
  let length = rows.map(row => 12 + row.before.len() + if row.after != none { row.after.len() } else { 0 }).sum(default: 0)
  display(accent, breakable: is-bare or length > 600, layout(size => if is-bare {
    let left = fitted(side-by-side(rows), size.width * 0.48)
    for rule in rules { bare-rule(rule, left) }
  } else {
    cellular-rule(rules.first(), size.width)
  }))
}

#let panels(panels) = block(width: 100%, {
  set par(justify: false, leading: 0.5em)
  set text(size: 0.95em)
  grid(
    columns: (6.5em, 1fr),
    inset: 5pt,
    stroke: (x, y) => (y: hairline, left: if x == 0 { hairline }, right: if x == 1 { hairline }),
    ..panels.map(panel => (aside(tokens(panel.caption)), tokens(panel.text))).flatten(),
  )
})

#let graph(graph) = layout(size => {
  let pixel = calc.min(0.62pt, size.width / calc.max(graph.width, 1), 560pt / graph.height)
  align(center, box(width: graph.width * pixel, height: graph.height * pixel, {
    for edge in graph.edges {
      for ((x, y), (u, v)) in edge.points.map(point => point.map(length => length * pixel)).windows(2) {
        place(top + left, curve(stroke: hairline, curve.move((x, y)), curve.cubic((x, (y + v) / 2), (u, (y + v) / 2), (u, v))))
      }
    }
    for node in graph.nodes {
      let name = linked(node.target, text(font: "DejaVu Sans Mono", size: 12 * pixel, targets.at(node.target).name))
      let shape = (width: node.width * pixel, height: node.height * pixel, radius: 2pt, fill: white, stroke: 0.4pt + muted)
      place(top + left, dx: node.left * pixel, dy: node.top * pixel, box(..shape, align(center + horizon, name)))
    }
  }))
})
