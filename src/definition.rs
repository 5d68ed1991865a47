//! A loaded definition: its parser, its interpreter and its printer.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use kcore::place::Sentence;
use kcore::{Diagnostic, FileId, Query, Rule, RuleId, RuleKind, Sources};
use kite_frontend::{Compiled, Expansion};
use kite_llvm::{CodeCache, Compiler, Error, Interpreter, Machine, Start};
use kite_run::Language;

use crate::load::{Loaded, load};
use crate::{Cache, Format, Measure, Options, Report, Run, Source, Stage, Theory, Value, World};

/// A language, as its K definition gives it. Native code is made when a run first needs it.
pub struct Definition {
    loaded: Loaded,
    interpreter: Interpreter,
    cache: Arc<Cache>,
}

impl Definition {
    /// Loads a `.k` or literate `.md` file, with all that it requires.
    pub fn load(path: impl AsRef<Path>, options: &Options, cache: Cache) -> Result<Definition, Report> {
        Definition::load_with_pattern(path, options, None, cache)
    }

    /// Also loads a pattern, written like the left side of a rule, for [`Run::matches`].
    ///
    /// ```
    /// # use kite::{Cache, Definition, Options, Source, Value, World};
    /// let pattern = "<vars> ... _ |-> N:Int ... </vars> requires N >Int 1";
    /// let (options, cache) = (Options::default(), Cache::none());
    /// let imp = Definition::load_with_pattern("examples/imp/imp.md", &options, Some(pattern), cache)?;
    /// let mut run = imp.start([("PGM", Source::new("two.imp", "x = 1; y = 2;"))], World::sealed())?;
    /// run.finish()?;
    /// assert_eq!(run.matches()?, [[Value::from(2)]]);
    /// # Ok::<(), kite::Report>(())
    /// ```
    pub fn load_with_pattern(
        path: impl AsRef<Path>,
        options: &Options,
        pattern: Option<&str>,
        cache: Cache,
    ) -> Result<Definition, Report> {
        let compile = || kite_frontend::compile(path.as_ref(), options, pattern);
        Ok(Definition::new(load(&[path.as_ref()], (options, pattern), &cache, compile)?, cache))
    }

    pub(crate) fn new(loaded: Loaded, cache: Cache) -> Definition {
        let cache = Arc::new(cache);
        let interpreter = loaded.compiler(cache.clone()).interpreter();
        interpreter.specialise(crate::background::specialising().unwrap_or_default());
        Definition { loaded, interpreter, cache }
    }

    /// What is doubtful in the definition, though not wrong.
    pub fn warnings(&self) -> Report {
        Report { diagnostics: self.loaded.warnings.clone(), sources: self.loaded.sources.clone() }
    }

    /// The [warnings](Definition::warnings), and what is allowed in its own files but probably not meant.
    ///
    /// ```
    /// # use kite::{Cache, Definition, Options};
    /// let doubtful = Definition::load("tests/pass/missing-cases.k", &Options::default(), Cache::none())?;
    /// assert!(doubtful.lint().to_string().contains("no rule matches `sign ( 0 )`"));
    /// # Ok::<(), kite::Report>(())
    /// ```
    pub fn lint(&self) -> Report {
        let mut report = self.warnings();
        report.diagnostics.extend(crate::lint::findings(&self.loaded, &self.cache));
        report.diagnostics.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| label.span));
        report
    }

    /// Its sorts, symbols, cells and rules.
    pub fn theory(&self) -> &Theory {
        &self.loaded.compiled.theory
    }

    /// Where a rule is written.
    pub fn sentence(&self, rule: RuleId) -> Sentence {
        let rule = &self.theory().rules[rule];
        Sentence::new(self.sources(), rule.span, rule.label.as_deref())
    }

    /// Its native code, for a host that builds terms and reads cells itself.
    pub fn interpreter(&self) -> &Interpreter {
        &self.interpreter
    }

    /// Finds any rule that the backend cannot compile, without generating code. A run would find it too.
    pub fn check_runnable(&self) -> Result<(), Report> {
        let key = format!("runnable {}", self.loaded.theory_key);
        if self.cache.get(&key).is_none() {
            kite_llvm::check(self.theory()).map_err(|error| self.report(error))?;
            self.cache.put(&key, &[]);
        }
        Ok(())
    }

    /// Has runs use optimised code from their first step. Otherwise they start on code that is quick to
    /// compile, and switch once they have run for long enough.
    pub fn always_optimise(&self) {
        self.interpreter.always_optimise();
    }

    /// A stage of its compilation, as text.
    pub fn emit(&self, stage: Stage) -> Result<String, Report> {
        kite_llvm::emit(self.theory(), stage).map_err(|error| self.report(error))
    }

    /// Parses a term of the named sort, or else of the sort of `$PGM`. Nothing in it is evaluated.
    ///
    /// ```
    /// # use kite::{Cache, Definition, Options, Source};
    /// # let imp = Definition::load("examples/imp/imp.md", &Options::default(), Cache::none())?;
    /// let term = imp.parse(Source::new("sum", "((1+2))*(3)"), Some("Exp"))?;
    /// assert_eq!(imp.pretty(&term), "( 1 + 2 ) * 3");
    /// # Ok::<(), kite::Report>(())
    /// ```
    pub fn parse(&self, program: Source, sort: Option<&str>) -> Result<Value, Report> {
        self.language().parse(program, sort, Expansion::Nothing)
    }

    /// Like [`Definition::parse`], with the macros expanded as they are for a run.
    pub fn parse_and_expand(&self, program: Source, sort: Option<&str>) -> Result<Value, Report> {
        self.language().parse(program, sort, Expansion::Macros)
    }

    /// A run in the initial configuration. `variables` gives the text of each `$NAME` that the
    /// configuration has, by its name without the `$`; the program is usually `PGM`. `world` is what the
    /// run can read and write. A text may be KAST JSON, and if the only one is that of a whole configuration,
    /// the run goes on from there.
    pub fn start<'n>(
        &self,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        world: World,
    ) -> Result<Run<'_>, Report> {
        self.run(match self.language().origin(variables)? {
            Start::Configuration(whole) => self.interpreter.resume(whole, world),
            Start::Arguments(arguments) => self.interpreter.start(arguments, world),
        })
    }

    /// Like [`Definition::start`], but the run is faster and the program's memory is never freed. It
    /// suits a process that makes one run.
    pub fn start_once<'n>(
        &self,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        world: World,
    ) -> Result<Run<'_>, Report> {
        self.run(self.interpreter.start_once(self.language().origin(variables)?, world))
    }

    /// Like [`Definition::start`], but the run is slower, and has a [profile](Run::profile).
    pub fn start_measured<'n>(
        &self,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        world: World,
        measure: Measure,
    ) -> Result<Run<'_>, Report> {
        self.run(self.interpreter.start_observed(
            self.language().origin(variables)?,
            world,
            measure == Measure::Times,
        ))
    }

    /// Writes one of this definition's values, and ends the line.
    pub fn write(&self, value: &Value, format: Format, out: &mut impl Write) -> io::Result<()> {
        self.language().write(value, format, out)
    }

    /// Writes what [`Run::matches`] found, as K prints it.
    pub fn write_matches(
        &self,
        matches: &[Vec<Value>],
        format: Format,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let shown = |values: &Vec<Value>| {
            values.iter().map(|value| self.language().as_shown(value, format)).collect()
        };
        let matches: Vec<_> = matches.iter().map(shown).collect();
        self.language().printer().write_matches(
            self.query().map_err(io::Error::other)?,
            &matches,
            format,
            out,
        )
    }

    /// One of this definition's values in its own syntax.
    pub fn pretty(&self, value: &Value) -> String {
        let mut bytes = Vec::new();
        // A vector takes every write.
        _ = self.write(value, Format::Pretty, &mut bytes);
        bytes.pop();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(crate) fn language(&self) -> Language<'_> {
        Language { compiled: &self.loaded.compiled, sources: &self.loaded.sources }
    }

    pub(crate) fn compiler(&self) -> Compiler {
        self.loaded.compiler(self.cache.clone())
    }

    pub(crate) fn theory_key(&self) -> &str {
        &self.loaded.theory_key
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.loaded.sources
    }

    fn run(&self, machine: Result<Machine, Error>) -> Result<Run<'_>, Report> {
        Ok(Run::new(self, machine.map_err(|error| self.failure(error))?))
    }

    pub(crate) fn is_on_disk(&self, file: FileId) -> bool {
        self.loaded.is_on_disk(file)
    }

    /// Whether a `rule` sentence says this. A generated rule has the place of what first needed it, and so has a
    /// generated function.
    pub(crate) fn is_written(&self, rule: &Rule) -> bool {
        let text = self.sources()[rule.span.file].text.get(rule.span.range()).unwrap_or_default();
        let is_helper = matches!(rule.kind, RuleKind::Equation(function)
            if self.theory().signature.symbols[function].span == Some(rule.span));
        text.split(|it: char| !it.is_alphanumeric()).next() == Some("rule") && !is_helper
    }

    /// Whether `file` is its author's. A built-in definition is the author of all but the standard modules.
    pub(crate) fn owns(&self, file: FileId) -> bool {
        let is_built_in = || !self.sources().ids().any(|file| self.is_on_disk(file));
        self.is_on_disk(file)
            || !Path::new(&self.sources()[file].name).starts_with(kite_frontend::STANDARD) && is_built_in()
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.loaded.compiled
    }

    pub(crate) fn query(&self) -> Result<&Query, Report> {
        let missing = || Diagnostic::error("the definition was loaded without a pattern").into();
        self.loaded.compiled.query.as_ref().ok_or_else(missing)
    }

    pub(crate) fn failure(&self, error: Error) -> Report {
        self.report(match &error {
            Error::Failed(failure) => kite_debug::diagnose(self.theory(), self.sources(), failure),
            _ => error.diagnostic(self.theory()),
        })
    }

    /// A diagnostic about this definition, with the source that it points into.
    pub fn report(&self, diagnostic: Diagnostic) -> Report {
        self.language().report(diagnostic)
    }
}
