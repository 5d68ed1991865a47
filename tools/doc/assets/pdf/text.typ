// The document's data, its links, and text within a line.

#import "math.typ": formula

#let model = json("document.json")
#let targets = model.targets.first()
#let pages = model.pages.first()

#let muted = rgb("#5d616a")
#let accent = rgb("#17488f")
#let sort-colour = rgb("#0c6657")
#let hairline = 0.4pt + rgb("#b9b4a5")

// The standard modules are left out, so nothing links to them.
#let is-printed(id) = id != none and pages.at(targets.at(id).page).division != "standard"
#let name-of(id) = label("target-" + str(id))
#let anchor(id) = [#metadata(none)#name-of(id)]
#let linked(id, body) = if is-printed(id) { link(name-of(id), body) } else { body }

// A word that is too long for a column may break anywhere.
#let breakable(text) = if text.len() < 32 { text } else {
  text.replace(regex("\S{32,}"), word => word.text.clusters().join("\u{200b}"))
}

#let mono(body, ..options) = text(font: "DejaVu Sans Mono", size: 0.79em, hyphenate: false, ..options, body)
#let aside(body) = text(size: 0.8em, fill: muted, body)

#let styles = (
  plain: written => text(spacing: 125%, written),
  terminal: written => mono(breakable(written), tracking: if written.contains(regex("\w")) { 0em } else { -0.14em }),
  literal: written => mono(breakable(written), fill: rgb("#8f3f12")),
  cell: written => mono(written, weight: 700),
  sign: written => text(font: "New Computer Modern Math", size: 0.94em, written),
  subscript: written => text(size: 0.68em, baseline: 0.22em, fill: muted, written),
  variable: written => text(style: "italic", written),
  sort: written => text(style: "italic", fill: sort-colour, written),
  notation: written => text(font: ("Libertinus Serif", "New Computer Modern Math"), fill: muted, written),
)

#let token(token) = {
  let body = styles.at(token.style)(token.text)
  if token.link != none and token.style in ("terminal", "sign") { body = text(fill: accent, body) }
  if token.changes { body = highlight(fill: rgb("#fbeec3"), top-edge: 7.6pt, bottom-edge: -2.6pt, body) }
  linked(token.link, body)
}

#let tokens(text) = text.map(token).sum(default: [])

#let inlines(parts) = for part in parts {
  let (kind, of) = (part.is, part.at("of", default: none))
  if kind == "text" {
    breakable(of)
  } else if kind == "code" {
    mono(breakable(of))
  } else if kind == "formal" {
    tokens(of)
  } else if kind in ("emphasis", "strong", "struck") {
    (emphasis: emph, strong: strong, struck: strike).at(kind)([#inlines(of)])
  } else if kind == "link" and of.to.is == "web" {
    link(of.to.of, text(fill: accent, [#inlines(of.content)]))
  } else if kind == "link" {
    let id = if of.to.is == "link" { model.links.first().at(of.to.of) } else { of.to.of }
    linked(id, text(fill: accent, [#inlines(of.content)]))
  } else if kind == "note" {
    let id = model.links.first().at(of)
    if id != none { linked(id, super(targets.at(id).name)) }
  } else if kind == "math" {
    formula(of)
  } else if kind == "image" {
    box(image(of.file, alt: of.description))
  } else {
    linebreak()
  }
}
