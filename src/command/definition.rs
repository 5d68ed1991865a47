//! The arguments that name a definition, which every subcommand takes.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use kite::{Cache, Definition, Diagnostic, Options, Report};

#[derive(Args)]
pub struct DefinitionArguments {
    /// A K definition: a `.k` file, a literate `.md` file, or `evm` for the built-in EVM [default: that of kite.toml]
    pub definition: PathBuf,

    #[command(flatten)]
    modules: ModuleArguments,

    /// The backend, which also chooses among the definition's modules
    #[arg(long, env = "KITE_BACKEND", hide_env_values = true, default_value = "llvm", help_heading = HEADING)]
    pub backend: Backend,
}

#[derive(Args)]
pub struct ModuleArguments {
    /// The module that holds the semantics [default: FOO, for foo.k]
    #[arg(long, value_name = "MODULE", help_heading = HEADING)]
    main_module: Option<String>,

    /// The module whose grammar parses programs [default: FOO-SYNTAX, or else the main module]
    #[arg(long, value_name = "MODULE", help_heading = HEADING)]
    syntax_module: Option<String>,

    /// Which of several outermost configurations to use, by its cell's name or sort
    #[arg(long, value_name = "CELL", help_heading = HEADING)]
    top_cell: Option<String>,

    /// Which Markdown code blocks to read, as in 'k & !draft' [default: k]
    #[arg(long, value_name = "TAGS", help_heading = HEADING)]
    md_selector: Option<String>,

    /// Another folder in which `requires` looks (repeatable)
    #[arg(short = 'I', value_name = "FOLDER", help_heading = HEADING)]
    include: Vec<PathBuf>,
}

pub const HEADING: &str = "Loading the definition";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Backend {
    #[value(help = "Native code, with the modules marked [concrete]")]
    Llvm,
    #[value(help = "Symbolic rewriting, with the modules marked [symbolic]", alias = "haskell")]
    Symbolic,
}

impl ModuleArguments {
    pub fn options(&self) -> Options {
        Options {
            main_module: self.main_module.clone(),
            syntax_module: self.syntax_module.clone(),
            top_cell: self.top_cell.clone(),
            include: self.include.clone(),
            markdown_selector: self.md_selector.clone(),
            ..Options::default()
        }
    }
}

impl DefinitionArguments {
    pub fn options(&self) -> Options {
        let backend = match self.backend {
            Backend::Llvm => kite::Backend::Concrete,
            Backend::Symbolic => kite::Backend::Symbolic,
        };
        Options { backend, ..self.modules.options() }
    }

    /// The definition lasts as long as the process, so no time is spent taking it apart.
    pub fn load(&self, options: &Options, pattern: Option<&str>) -> Result<ManuallyDrop<Definition>, Report> {
        Definition::load_with_pattern(&self.definition, options, pattern, Cache::user())
            .map(ManuallyDrop::new)
    }
}

/// The error for a command or a flag that only compiled code has.
pub fn needs_llvm(feature: &str) -> Report {
    let error = Diagnostic::error(format!("`{feature}` is not supported on the symbolic backend"));
    error.note("use `--backend llvm`").into()
}
