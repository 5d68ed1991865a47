//! Colours each name by what it stands for, and the keywords, strings and comments around them.

use std::ops::Range;

use kcore::FileId;
use kite_frontend::index::{Entity, Index, Mention, SymbolKind, lexemes};
use lsp_types::{
    Position, SemanticToken, SemanticTokenModifier, SemanticTokenType as Type, SemanticTokens,
    SemanticTokensLegend, SemanticTokensParams, SemanticTokensResult,
};

use super::KEYWORDS;
use crate::analysis::Reading;
use crate::workspace::Workspace;

static TYPES: [Type; 14] = [
    Type::NAMESPACE,
    Type::TYPE,
    Type::PROPERTY,
    Type::FUNCTION,
    Type::MACRO,
    Type::ENUM_MEMBER,
    Type::OPERATOR,
    Type::PARAMETER,
    Type::VARIABLE,
    Type::MODIFIER,
    Type::KEYWORD,
    Type::STRING,
    Type::NUMBER,
    Type::COMMENT,
];

/// The bits of the legend's modifiers.
const DECLARATION: u32 = 1;
const DEFAULT_LIBRARY: u32 = 2;

/// Keywords after `syntax`, `imports` or `context`.
const LESSER_KEYWORDS: [&str; 7] = ["priority", "lexical", "left", "right", "public", "private", "alias"];

pub fn legend() -> SemanticTokensLegend {
    let token_modifiers = vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::DEFAULT_LIBRARY];
    SemanticTokensLegend { token_types: TYPES.to_vec(), token_modifiers }
}

/// No token overlaps another or spans lines, so any editor can take them.
pub fn tokens(workspace: &mut Workspace, params: SemanticTokensParams) -> Option<SemanticTokensResult> {
    let (analysis, file) = workspace.document(&params.text_document.uri)?;
    let reading = analysis.reading();
    let names = reading.index.in_file(file).iter();
    let mut all: Vec<_> = names
        .map(|mention| (mention.span.range(), kind(&reading.index, mention), modifiers(reading, mention)))
        .collect();
    all.extend(lexical(reading, file).map(|(range, kind)| (range, kind, 0)));
    all.sort_by_key(|(range, ..)| range.start);

    let (mut data, mut last, mut covered) = (Vec::new(), Position::default(), 0);
    for (range, kind, token_modifiers_bitset) in all {
        let token_type = TYPES.iter().position(|known| *known == kind)? as u32;
        for lsp_types::Range { start, end } in
            reading.files.lines(file).pieces(range.start.max(covered)..range.end)
        {
            let delta_start = start.character - if start.line == last.line { last.character } else { 0 };
            let (delta_line, length) = (start.line - last.line, end.character - start.character);
            data.push(SemanticToken { delta_line, delta_start, length, token_type, token_modifiers_bitset });
            last = start;
        }
        covered = covered.max(range.end);
    }
    Some(SemanticTokens { result_id: None, data }.into())
}

fn lexical(reading: &Reading, file: FileId) -> impl Iterator<Item = (Range<usize>, Type)> {
    let code = &reading.index.code[file];
    let words = lexemes::words_and_strings(code).filter_map(|range| match &code[range.clone()] {
        word if word.starts_with('"') => Some((range, Type::STRING)),
        word if KEYWORDS.contains(&word) || LESSER_KEYWORDS.contains(&word) => Some((range, Type::KEYWORD)),
        _ => None,
    });
    words.chain(
        lexemes::comments(&reading.written.parsed.code[file]).into_iter().map(|range| (range, Type::COMMENT)),
    )
}

fn kind(index: &Index, mention: &Mention) -> Type {
    let text = index.text(mention.span);
    match &mention.entity {
        Entity::Module(_) => Type::NAMESPACE,
        Entity::Sort(_) => Type::TYPE,
        Entity::Cell(_) => Type::PROPERTY,
        Entity::Symbol(_) if !text.contains(char::is_alphanumeric) => Type::OPERATOR,
        Entity::Symbol(production) => match index.symbols.get(production).map(|symbol| symbol.kind) {
            Some(SymbolKind::Function) => Type::FUNCTION,
            Some(SymbolKind::Macro) => Type::MACRO,
            Some(SymbolKind::Constructor) | None => Type::ENUM_MEMBER,
        },
        Entity::Field(..) => Type::PARAMETER,
        Entity::Label(_) | Entity::Tag(_) => Type::MACRO,
        Entity::Variable(..) => Type::VARIABLE,
        Entity::Attribute(_) => Type::MODIFIER,
        Entity::Literal if text.starts_with('$') => Type::VARIABLE,
        Entity::Literal
            if text.trim_start_matches(['-', '+']).starts_with(|first: char| first.is_ascii_digit()) =>
        {
            Type::NUMBER
        }
        Entity::Literal | Entity::File(_) => Type::STRING,
    }
}

fn modifiers(reading: &Reading, mention: &Mention) -> u32 {
    let Some(declared) = reading.index.declarations.get(&mention.entity) else { return 0 };
    let is_built_in = reading.files.is_built_in(declared.name.file);
    (if declared.name == mention.span { DECLARATION } else { 0 })
        | if is_built_in { DEFAULT_LIBRARY } else { 0 }
}
