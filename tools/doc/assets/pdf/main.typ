// The PDF: a title, the contents, and then each page of the document as a chapter.

#import "math.typ": formula
#import "text.typ": *
#import "formal.typ"

#let chapters = pages.filter(page => page.division != "standard")
// A short document runs on from its title, and a long one starts each chapter on a new page.
#let is-book = chapters.filter(page => page.division == "chapter").len() > 2

#let running-head = context {
  let chapters = query(heading.where(level: 1))
  let current = chapters.filter(chapter => chapter.location().page() <= here().page()).at(-1, default: none)
  let opens = is-book and current != none and current.location().page() == here().page()
  if here().page() > 1 and not opens {
    set text(size: 8.5pt, fill: muted)
    block(width: 100%, inset: (bottom: 4pt), stroke: (bottom: hairline), {
      smallcaps(model.title) + h(1fr) + if is-book and current != none { current.body }
    })
  }
}

#set document(title: model.title, date: none)
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en")
#set par(justify: true, leading: 0.6em, spacing: 0.95em)
#set page(paper: "a4", margin: (x: 24mm, top: 27mm, bottom: 25mm), header: running-head, footer: context {
  if here().page() > 1 { align(center, text(size: 9pt, counter(page).display())) }
})
#show heading: set par(justify: false)
#show heading: set block(above: 1.7em, below: 0.9em)
#show heading.where(level: 1): set text(size: if is-book { 20pt } else { 14pt })
#show heading.where(level: 1): body => if is-book {
  pagebreak(weak: true)
  block(width: 100%, inset: (top: 8mm, bottom: 4mm), below: 6mm, stroke: (bottom: 0.9pt), body.body)
} else { body }
#show heading.where(level: 2): set text(size: 12.5pt)
#show outline.entry.where(level: 1): set block(above: 0.95em)
#show outline.entry.where(level: 1): set text(weight: 700)
#show outline.entry.where(level: 1): set outline.entry(fill: none)

#let section(id, level, body) = {
  let number = targets.at(id).number
  [#heading(level: level, if number != "" { number + h(0.8em) } + body)#name-of(id)]
}

#let tabulated(data) = {
  set par(justify: false, leading: 0.5em)
  set text(size: 0.9em, hyphenate: false)
  let sides = (left: left, center: center, right: right)
  show table: set align(center)
  table(
    columns: data.head.len(),
    align: data.alignments.map(side => sides.at(side)),
    inset: (x: 6pt, y: 3.8pt),
    stroke: (_, y) => if y > 1 { (top: 0.25pt + luma(205)) },
    table.header(table.hline(stroke: 0.8pt), ..data.head.map(cell => strong([#inlines(cell)])), table.hline(stroke: 0.5pt)),
    ..data.rows.map(row => row.map(cell => table.cell(breakable: false, [#inlines(cell)]))).flatten(),
    table.hline(stroke: 0.8pt),
  )
}

#let index(entries) = {
  set par(justify: false, leading: 0.42em, spacing: 0.55em, hanging-indent: 1.2em)
  set text(size: 8.5pt, hyphenate: false)
  let cited(id) = linked(id, targets.at(id).at(if targets.at(id).number == "" { "name" } else { "number" }))
  for id in entries {
    let uses = targets.at(id).uses.map(((relation, users)) => (relation, users.filter(is-printed)))
    par({
      linked(id, mono(breakable(targets.at(id).name), size: 7.3pt) + h(0.6em) + context strong(str(locate(name-of(id)).page())))
      for (relation, users) in uses.filter(((_, users)) => users != ()) {
        text(fill: muted, " · " + emph(relation) + " " + users.map(cited).join(", "))
      }
    })
  }
}

// Exhibits stand in their places, and panels that follow one another are one figure.
#let gathered(blocks) = {
  let all = ()
  for block in blocks.map(block => if block.is == "exhibit" { model.exhibits.first().at(block.of) } else { block }).flatten() {
    if block.is != "panel" {
      all.push(block)
    } else if not block.of.opens and all != () and all.last().is == "panels" {
      all.last().of.push(block.of)
    } else {
      all.push((is: "panels", of: (block.of,)))
    }
  }
  all
}

#let blocks(parts, level) = for part in gathered(parts) {
  let (kind, of) = (part.is, part.at("of", default: none))
  if kind == "heading" {
    section(of.target, level + of.depth, [#inlines(of.content)])
  } else if kind == "paragraph" {
    par([#inlines(of)])
  } else if kind == "list" {
    let items = of.items.map(item => [#blocks(item, level)])
    if of.start == none { list(spacing: 0.7em, ..items) } else { enum(spacing: 0.7em, start: of.start, ..items) }
  } else if kind == "quote" {
    block(inset: (left: 10pt, y: 2pt), stroke: (left: hairline), [#blocks(of, level)])
  } else if kind == "note" {
    let mark = anchor(of.target) + super(targets.at(of.target).name)
    text(size: 0.88em, grid(columns: 2, gutter: 3pt, mark, [#blocks(of.blocks, level)]))
  } else if kind == "code" {
    block(width: 100%, inset: 6pt, fill: rgb("#f6f4ee"), par(justify: false, mono(breakable(of.trim(at: end)))))
  } else if kind == "math" {
    formula(of, block: true)
  } else if kind == "table" {
    tabulated(of)
  } else if kind == "divider" {
    line(length: 100%, stroke: hairline)
  } else if kind == "contents" {
    let entry(chapter) = (text(fill: muted, chapter.number), linked(pages.at(chapter.page).target, chapter.name))
    pad(left: 1em, grid(columns: (2em, 1fr), row-gutter: 0.6em, ..of.map(id => entry(targets.at(pages.at(id).target))).flatten()))
  } else if kind == "index" {
    index(of)
  } else {
    dictionary(formal).at(kind)(of)
  }
}

#let front = chapters.first()
#let title = block(width: 100%, inset: (y: 7mm), stroke: (top: 1.6pt, bottom: 0.5pt), {
  set par(justify: false)
  anchor(front.target)
  text(size: if is-book { 30pt } else { 22pt }, weight: 700, hyphenate: false, model.title)
  v(4mm, weak: true)
  text(size: 12pt, fill: muted, smallcaps("Formal specification"))
})

#if is-book {
  v(55mm) + title + pagebreak()
  text(size: 20pt, weight: 700, "Contents") + v(4mm)
  outline(title: none, depth: 2, indent: 1.6em)
  heading(level: 1, "Introduction")
} else {
  title + v(3mm)
}
#blocks(front.blocks, if is-book { 1 } else { 0 })

#for chapter in chapters.slice(1) {
  section(chapter.target, 1, targets.at(chapter.target).name)
  let body = [#blocks(chapter.blocks, 1)]
  if is-book and chapter.blocks.any(block => block.is == "index") { columns(2, body) } else { body }
}
