//! Shows the debugger where the EVM is in its bytecode, and in the source of that.

use std::collections::HashMap;
use std::iter;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use kcore::{Diagnostic, RuleId, Theory};
use kite_debug::{Guide, Instruction, Part, Route, SourceLine, Speller, Text, Tone, Transfer};
use kite_ethereum::terms::{self, Vocabulary};
use kite_solidity::{Contract, Jump, Location, Project, Section};

/// The rules that put an opcode in front of `#run`.
const FETCHES: [&str; 2] = ["EVM-CYCLE.fetch", "EVM-CYCLE.end-of-code"];
/// How many words of the stack are shown.
const WORDS: usize = 7;

pub struct BytecodeGuide<'a> {
    theory: &'a Theory,
    project: Option<&'a Project>,
    vocabulary: Vocabulary,
    fetches: Vec<RuleId>,
    /// To `<k>`, `<pc>`, `<depth>`, `<code>` and `<stack>`.
    routes: [Route; 5],
    programs: HashMap<Part, Rc<Program<'a>>>,
    latest: Option<(Part, Rc<Program<'a>>)>,
}

struct Program<'a> {
    name: Rc<str>,
    origin: Option<(&'a Contract, Section)>,
}

/// Code for a whole function, or for a statement of many lines, would send the user back and forth.
fn source_line(location: &Location) -> Option<SourceLine> {
    let Location { file, line, .. } = location;
    (!location.text().contains('\n') && !location.is_definition()).then(|| SourceLine {
        path: file.path.as_str().into(),
        number: *line,
        text: location.line_text().into(),
    })
}

impl<'a> BytecodeGuide<'a> {
    /// An error says that the theory is not an EVM.
    pub fn new(theory: &'a Theory, project: Option<&'a Project>) -> Result<BytecodeGuide<'a>, Diagnostic> {
        let route = |name| terms::cell(theory, name).map(|cell| Route::to(theory, cell));
        let fetches = theory
            .rules
            .iter()
            .filter(|(_, rule)| rule.label.as_deref().is_some_and(|it| FETCHES.contains(&it)));
        Ok(BytecodeGuide {
            routes: [route("k")?, route("pc")?, route("depth")?, route("code")?, route("stack")?],
            vocabulary: Vocabulary::of(theory)?,
            fetches: fetches.map(|(id, _)| id).collect(),
            theory,
            project,
            programs: HashMap::new(),
            latest: None,
        })
    }

    fn cells(&self, configuration: &Part) -> [Option<Part>; 5] {
        self.routes.each_ref().map(|route| route.content(self.theory, configuration))
    }

    fn program(&mut self, code: Part) -> Rc<Program<'a>> {
        if let Some((_, program)) = self.latest.as_ref().filter(|(latest, _)| *latest == code) {
            return program.clone();
        }
        let project = self.project;
        let program = self.programs.entry(code.clone()).or_insert_with_key(|code| {
            let origin = project.and_then(|project| project.origin(code.value()?.as_bytes()?));
            let name = match origin {
                Some((contract, Section::Runtime)) => contract.name.clone(),
                Some((contract, Section::Init)) => format!("new {}", contract.name),
                None => "bytecode".to_owned(),
            };
            Rc::new(Program { name: name.into(), origin })
        });
        self.latest.insert((code, program.clone())).1.clone()
    }
}

fn small(part: Option<Part>) -> Option<usize> {
    part?.value()?.as_small_int()?.try_into().ok()
}

impl Guide for BytecodeGuide<'_> {
    fn fetches(&self) -> &[RuleId] {
        &self.fetches
    }

    fn instruction(&mut self, configuration: &Part) -> Instruction {
        let [_, pc, depth, code, _] = self.cells(configuration);
        let (program, pc) = (self.program(code.unwrap_or(configuration.clone())), small(pc));
        let mapped = program
            .origin
            .and_then(|(contract, section)| Some((contract, contract.source_map(section).ok()?.at(pc?)?)));
        Instruction {
            level: small(depth).unwrap_or_default(),
            is_first: pc == Some(0),
            owner: program.name.clone(),
            line: mapped
                .and_then(|(contract, instruction)| source_line(&contract.locate(instruction.source?)?)),
            transfer: match mapped.map(|(_, instruction)| instruction.jump) {
                Some(Jump::IntoFunction) => Transfer::Call,
                Some(Jump::OutOfFunction) => Transfer::Return,
                Some(Jump::Ordinary) | None => Transfer::Onward,
            },
        }
    }

    fn describe(&self, configuration: &Part, speller: &Speller) -> Text {
        let ([k, pc, _, _, stack], mut text) = (self.cells(configuration), Text::default());
        let spell = |part: &Part| match part.value().and_then(|value| self.vocabulary.read_word(&value)) {
            Some(word) => format!("{word:#x}"),
            None => speller.brief(part),
        };
        let opcode =
            k.and_then(|k| k.items().next()?.field(0)).map(|opcode| spell(&opcode)).unwrap_or_default();
        let line = text.line(0).add(Tone::Faint, format!("pc {}: ", pc.iter().map(spell).join("")));
        line.add(Tone::Strong, opcode.replace([' ', '(', ')'], ""));
        let mut words = iter::successors(stack, |stack| stack.field(1)).filter_map(|stack| stack.field(0));
        let mut shown = words.by_ref().take(WORDS).map(|word| spell(&word)).collect_vec();
        shown.extend(words.next().map(|_| "…".to_owned()));
        line.add(Tone::Plain, format!("  stack [{}]", shown.join(", ")));
        text
    }

    fn find_line(&self, file: &str, number: usize) -> Option<Result<SourceLine, Diagnostic>> {
        if !file.ends_with(".sol") && !file.ends_with(".vy") {
            return None;
        }
        let Some(project) = self.project else {
            return Some(Err(
                Diagnostic::error("the code has no source").note("name its project with `--root`")
            ));
        };
        let ranges = project.contracts.iter().flat_map(|contract| {
            let maps = [Section::Runtime, Section::Init].map(|section| contract.source_map(section).ok());
            let ranges =
                maps.into_iter().flatten().flat_map(|map| &map.instructions).filter_map(|it| it.source);
            ranges.unique().filter_map(|range| contract.locate(range))
        });
        let there =
            ranges.filter(|place| place.line == number && Path::new(&place.file.path).ends_with(file));
        let lines =
            there.filter_map(|place| source_line(&place)).unique_by(|line| line.path.clone()).collect_vec();
        Some(match &lines[..] {
            [line] => Ok(line.clone()),
            [] => Err(Diagnostic::error(format!(
                "no code comes from line {number} of `{}`",
                file.escape_debug()
            ))),
            _ => Err(Diagnostic::error(format!("`{}` names several files", file.escape_debug()))
                .note(format!("write one of {}", lines.iter().map(|line| &line.path).join(", ")))),
        })
    }
}
