//! LaTeX to a tree of MathML, of only the elements and attributes that lay out mathematics.

use math_core::{LatexToMathML, MathDisplay};

use crate::model::{Element, Formula};

pub type Display = MathDisplay;

const LENGTH_LIMIT: usize = 10_000;
const NESTING_LIMIT: usize = 20;

const ELEMENTS: [&str; 22] = [
    "math",
    "mrow",
    "mi",
    "mn",
    "mo",
    "mtext",
    "mspace",
    "mfrac",
    "msqrt",
    "mroot",
    "msub",
    "msup",
    "msubsup",
    "munder",
    "mover",
    "munderover",
    "mtable",
    "mtr",
    "mtd",
    "mphantom",
    "mpadded",
    "mstyle",
];

const ATTRIBUTES: [&str; 19] = [
    "display",
    "displaystyle",
    "scriptlevel",
    "mathvariant",
    "form",
    "stretchy",
    "symmetric",
    "largeop",
    "movablelimits",
    "lspace",
    "rspace",
    "minsize",
    "maxsize",
    "accent",
    "accentunder",
    "linethickness",
    "width",
    "height",
    "depth",
];

/// An error is the reason.
pub fn formula(latex: &str, display: Display) -> Result<Formula, String> {
    // GitHub also takes $`...`$.
    let latex = latex.trim().trim_matches('`');
    if latex.len() > LENGTH_LIMIT {
        return Err(format!("it is longer than {LENGTH_LIMIT} bytes"));
    }
    let converted = LatexToMathML::default().convert_with_local_state(latex, display);
    let mathml = converted.map_err(|error| error.error_message())?.mathml;
    let tree = roxmltree::Document::parse(&mathml).map_err(|error| error.to_string())?;
    Ok(Formula { latex: latex.to_owned(), mathml: element(tree.root_element(), NESTING_LIMIT)? })
}

fn element(node: roxmltree::Node, room: usize) -> Result<Element, String> {
    let tag = node.tag_name().name();
    let name = ELEMENTS.into_iter().find(|&name| name == tag);
    let name = name.ok_or_else(|| format!("it needs MathML's `{tag}`, which is not supported"))?;
    let kept = ATTRIBUTES.into_iter().filter_map(|key| Some((key, node.attribute(key)?.to_owned())));
    let mut element = Element { name, attributes: kept.collect(), text: String::new(), children: Vec::new() };
    element.attributes.extend(class(node).map(|class| ("class", class.to_owned())));
    if ["mi", "mn", "mo", "mtext"].contains(&name) {
        element.text =
            node.descendants().filter(|part| part.is_text()).filter_map(|part| part.text()).collect();
    } else {
        let children = node.children().filter(roxmltree::Node::is_element);
        let room =
            room.checked_sub(1).ok_or_else(|| format!("it is nested more than {NESTING_LIMIT} levels deep"));
        element.children =
            children.map(|child| self::element(child, room.clone()?)).collect::<Result<_, _>>()?;
    }
    Ok(element)
}

/// What the converter says in CSS and in HTML, as one word.
fn class(node: roxmltree::Node) -> Option<&'static str> {
    let has = |tag: &str| node.children().any(|child| child.has_tag_name(tag));
    let style = node.attribute("style").unwrap_or_default();
    match node.tag_name().name() {
        "mtd" => ["left", "right"].into_iter().find(|side| style.contains(&format!("text-align: {side}"))),
        "mtext" if has("code") => Some("mono"),
        "mtext" if has("b") => Some("bold"),
        "mtext" if has("i") || has("em") => Some("italic"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_formula_stays_text() {
        let text = formula(r"\text{<script>}", Display::Inline).unwrap().mathml.children.remove(0);
        assert_eq!((text.name, &*text.text, text.children.len()), ("mtext", "<script>", 0));
    }

    #[test]
    fn what_cannot_be_drawn_is_refused() {
        assert!(formula(r"\cancel{x}", Display::Inline).err().unwrap().contains("menclose"));
    }

    #[test]
    fn deep_nesting_is_refused() {
        let latex = r"\sqrt{".repeat(30) + "x" + &"}".repeat(30);
        assert_eq!(formula(&latex, Display::Block).err().unwrap(), "it is nested more than 20 levels deep");
    }
}
