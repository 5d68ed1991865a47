//! The escapes of K's quoted strings, which are the same in declarations, rules and programs, and of a `format`.

/// The text between double quotes, with its escapes replaced. `None` if one is unknown.
pub fn unquote(quoted: &str) -> Option<String> {
    let mut rest = quoted.strip_prefix('"')?.strip_suffix('"')?;
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        let digits = match escape.as_bytes().first()? {
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            _ => 0,
        };
        text.push_str(plain);
        text.push(match escape.as_bytes()[0] {
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'f' => '\x0c',
            b'"' => '"',
            b'\\' => '\\',
            _ => {
                // The library would take a sign.
                let code = escape.get(1..=digits).filter(|code| !code.starts_with('+'))?;
                char::from_u32(u32::from_str_radix(code, 16).ok()?)?
            }
        });
        rest = &escape[1 + digits..];
    }
    Some(text + rest)
}

/// The text before the first `%` of a format, the code after it, and the rest. A code is a number or one
/// character, and is empty if the format ends in the `%`.
pub fn split_format(format: &str) -> Option<(&str, &str, &str)> {
    let (text, escape) = format.split_once('%')?;
    let digits = escape.bytes().take_while(u8::is_ascii_digit).count();
    let (code, rest) = escape.split_at(digits.max(escape.chars().next().map_or(0, char::len_utf8)));
    Some((text, code, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_replaced() {
        assert_eq!(unquote(r#""a\n\x41\u00e9\U0001F600\\\"""#).as_deref(), Some("a\nAé😀\\\""));
    }

    #[test]
    fn bad_escapes_are_refused() {
        for text in
            [r#""\ud800""#, r#""\U00110000""#, r#""\x4""#, r#""\x+1""#, r#""\é""#, r#""\""#, "\"", "a"]
        {
            assert_eq!(unquote(text), None, "{text}");
        }
    }
}
