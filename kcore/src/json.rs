//! JSON text as a stream of events, to any depth and with numbers as they are written.

pub use json_event_parser::{JsonEvent as Event, JsonSyntaxError as SyntaxError};
use json_event_parser::{LowLevelJsonParser, LowLevelJsonParserResult};

/// Each event, with the offset at which it ends.
pub fn events(text: &str) -> impl Iterator<Item = (usize, Result<Event<'_>, SyntaxError>)> {
    let (mut parser, mut offset) = (LowLevelJsonParser::new().with_max_stack_size(usize::MAX), 0);
    std::iter::from_fn(move || {
        let LowLevelJsonParserResult { event, consumed_bytes } =
            parser.parse_next(&text.as_bytes()[offset..], true);
        offset += consumed_bytes;
        Some((offset, event?))
    })
}
