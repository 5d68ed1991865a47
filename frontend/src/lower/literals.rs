//! The values that tokens stand for, in rules and in programs.

use dashu_int::{IBig, UBig};
use kcore::{Domain, Literal, Signature, SortId, SymbolId};

use super::draft::Head;
use crate::escapes::unquote;

/// What the token `text` of `sort` means. The error says what is wrong with it.
pub fn read(signature: &Signature, sort: SortId, text: &str) -> Result<Head, String> {
    let invalid = || format!("`{text}` is not a literal of sort `{}`", signature.sorts[sort].name);
    if sort == SortId::BOOL {
        let truth: bool = text.parse().map_err(|_| invalid())?;
        return Ok(Head::Symbol(if truth { SymbolId::TRUE } else { SymbolId::FALSE }));
    }
    let (head, domain) = signature.sorts[sort].head.zip(signature.domain(sort)).ok_or_else(invalid)?;
    let literal = match domain {
        Domain::Int => integer(text).map(Literal::Int),
        Domain::String => unquote(text).map(Literal::String),
        Domain::Bytes => (text.strip_prefix('b').and_then(unquote))
            .and_then(|text| text.chars().map(|byte| u8::try_from(byte).ok()).collect())
            .map(Literal::Bytes),
        Domain::MInt { width } => {
            machine_integer(text, width).map(|bits| Literal::MInt { head, width, bits })
        }
        Domain::Float => {
            Some(Literal::Float { head, value: text.parse().map_err(|error| format!("{error}"))? })
        }
        Domain::Token => Some(Literal::Token { head, text: text.to_owned() }),
        Domain::Map | Domain::Set | Domain::List => None,
    };
    literal.map(Head::Literal).ok_or_else(invalid)
}

/// Digits, perhaps after a sign. The library would also skip underscores.
fn integer(text: &str) -> Option<IBig> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    text.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The bits of a token such as `-1p8`.
fn machine_integer(text: &str, width: u32) -> Option<UBig> {
    let (value, written) = text.split_once(['p', 'P'])?;
    let mask = (IBig::ONE << width as usize) - 1;
    let has_width = !written.starts_with('+') && written.parse() == Ok(width);
    UBig::try_from(integer(value)? & mask).ok().filter(|_| has_width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_digits_after_one_sign() {
        assert_eq!(integer("-10"), Some(IBig::from(-10)));
        for text in ["1_0", "-+1", "+", ""] {
            assert_eq!(integer(text), None, "{text}");
        }
        assert_eq!(machine_integer("1_0p8", 8), None);
        assert_eq!(machine_integer("1p+8", 8), None);
    }

    #[test]
    fn machine_integers_wrap_to_their_width() {
        assert_eq!(machine_integer("-1p8", 8), Some(UBig::from(255u8)));
        assert_eq!(machine_integer("257p8", 8), Some(UBig::ONE));
        assert_eq!(machine_integer("1p16", 8), None);
    }
}
