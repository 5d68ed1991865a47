// MathML to Typst's mathematics.

#let length(written) = {
  let found = written.match(regex("^(-?[0-9]*\.?[0-9]+)(em|ex|pt|rem)$"))
  if found == none { return 0pt }
  let (number, unit) = found.captures
  float(number) * (em: 1em, rem: 1em, ex: 0.45em, pt: 1pt).at(unit)
}

#let letters(text) = text.clusters().map(letter => $#symbol(letter)$.body).join()

#let accents = (
  "^": "\u{302}", "ˆ": "\u{302}", "~": "\u{303}", "˜": "\u{303}", "¯": "\u{304}", "ˉ": "\u{304}",
  "˙": "\u{307}", "¨": "\u{308}", "→": "\u{20d7}", "ˇ": "\u{30c}", "´": "\u{301}", "`": "\u{300}",
)

#let is-fence(node) = node.name == "mo" and node.attributes.at("stretchy", default: "") != "false" and (
  node.text in ("(", ")", "[", "]", "{", "}", "|", "‖", "⌊", "⌋", "⌈", "⌉", "⟨", "⟩", "", "\u{2063}")
)

#let token(node) = {
  let (name, text: written, attributes) = node
  let written = written.replace(regex("[\u{2061}-\u{2064}\u{fe00}-\u{fe0f}]"), "")
  if written == "" {
    []
  } else if name == "mtext" {
    let class = attributes.at("class", default: "")
    let font = if class == "mono" { "DejaVu Sans Mono" } else { "Libertinus Serif" }
    let style = if class == "italic" { "italic" } else { "normal" }
    box(text(font: font, style: style, weight: if class == "bold" { 700 } else { 400 }, written))
  } else if name == "mn" or written.clusters().len() > 1 {
    let word = math.upright(text(written))
    if written == "mod" { math.class("binary", word) } else if name == "mn" { word } else { math.op(word) }
  } else if attributes.at("mathvariant", default: "") == "normal" {
    math.upright(letters(written))
  } else {
    letters(written)
  }
}

#let convert(node) = {
  let (name, children) = node
  let parts = children.map(convert) + ([], [], [])
  let (first, second, third, ..) = parts
  let mark = if children.len() > 1 { children.at(1).text } else { "" }
  if name in ("mi", "mn", "mo", "mtext") {
    token(node)
  } else if name == "mspace" {
    h(length(node.attributes.at("width", default: "")))
  } else if name == "mfrac" and node.attributes.at("linethickness", default: "1").starts-with("0") {
    math.vec(delim: none, first, second)
  } else if name == "mfrac" {
    math.frac(first, second)
  } else if name == "msqrt" {
    math.sqrt(parts.join())
  } else if name == "mroot" {
    math.root(second, first)
  } else if name in ("msub", "msup", "msubsup") {
    let scripts = (msub: (b: second), msup: (t: second), msubsup: (b: second, t: third)).at(name)
    if name == "msup" and mark in ("′", "″") { first + second } else { math.attach(math.scripts(first), ..scripts) }
  } else if name == "mover" and mark in ("‾", "_", "\u{305}", "\u{332}") {
    math.overline(first)
  } else if name == "munder" and mark in ("‾", "_", "\u{332}") {
    math.underline(first)
  } else if name in ("munder", "mover") and mark in ("⏟", "⏞") {
    if name == "munder" { math.underbrace(first) } else { math.overbrace(first) }
  } else if name == "mover" and children.at(1).name == "mspace" {
    first
  } else if name == "mover" and (mark in accents or mark in accents.values()) {
    math.accent(first, accents.at(mark, default: mark))
  } else if name in ("munder", "mover", "munderover") {
    let limits = (munder: (b: second), mover: (t: second), munderover: (b: second, t: third)).at(name)
    let base = children.first()
    let is-large = base.name == "mo" and (base.text in ("∑", "∏", "⋃", "⋂", "⋀", "⋁") or "movablelimits" in base.attributes)
    math.attach(math.limits(first, inline: not is-large), ..limits)
  } else if name == "mtable" {
    let cell(cell) = {
      let side = cell.attributes.at("class", default: "")
      let point = $&$.body
      if side == "left" { point + convert(cell) } else if side == "right" { convert(cell) + point } else { convert(cell) }
    }
    math.mat(delim: none, row-gap: 0.4em, ..children.map(row => row.children.map(cell)))
  } else if name == "mphantom" {
    hide(parts.join())
  } else if children.len() > 1 and is-fence(children.first()) {
    math.lr(parts.join())
  } else {
    parts.join()
  }
}

#let formula(formula, block: false) = math.equation(block: block, alt: formula.latex, convert(formula.mathml))
