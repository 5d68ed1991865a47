//! The message for a text that has more than one parse.

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use super::Forest;

const READING_LIMIT: usize = 4;
/// An operand with more characters than this is shown by its ends.
const OPERAND_LIMIT: usize = 60;

impl Forest<'_> {
    /// Each reading of the text at `whole` is the places of its operands, and that of its production.
    pub fn ambiguity(
        &self,
        whole: Span,
        readings: impl Iterator<Item = (Vec<Span>, Option<Span>)>,
    ) -> Diagnostic {
        let mut error = Diagnostic::error("ambiguous syntax").label(whole, "this has more than one reading");
        let readings = readings.take(READING_LIMIT).collect_vec();
        let productions_differ = !readings.iter().map(|(_, declaration)| declaration).all_equal();
        for (number, (mut operands, declaration)) in (1..).zip(readings) {
            operands.retain(|operand| operand.start < operand.end && *operand != whole);
            operands.sort_unstable();
            let (mut shown, mut rest) = (String::new(), whole);
            for operand in operands {
                shown += &abbreviate(self.text(Span { end: operand.start, ..rest }));
                let text = abbreviate(self.text(operand));
                shown += &if text.chars().all(char::is_alphanumeric) { text } else { format!("({text})") };
                rest.start = operand.end;
            }
            error = error.note(format!("reading {number}: {shown}{}", abbreviate(self.text(rest))));
            if let Some(declaration) = declaration.filter(|_| productions_differ) {
                error = error.label(declaration, format!("reading {number} uses this production"));
            }
        }
        error.note(
            "add brackets or a sort annotation, or declare priorities, associativity, `prefer` or `avoid`",
        )
    }
}

fn abbreviate(text: &str) -> String {
    let mut flat: Vec<char> =
        text.chars().map(|next| if next.is_whitespace() { ' ' } else { next }).collect();
    flat.dedup_by(|second, first| (*first, *second) == (' ', ' '));
    if flat.len() > OPERAND_LIMIT {
        flat.splice(OPERAND_LIMIT / 2..flat.len() - OPERAND_LIMIT / 2, ['…']);
    }
    flat.into_iter().collect()
}
