//! A specification: claims about a definition, and the lemmas that help to prove them.

mod attempt;
mod differences;
mod explain;
mod format;
mod junit;
mod lemmas;
mod loops;
mod recall;
mod replay;
mod results;
mod retrace;
mod saved;
mod selection;
mod session;
mod shard;
mod text;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread;

use kcore::{Claim, ClaimId, Diagnostic, Table};
use kite_llvm::Interpreter;
use kite_symbolic::rewrite::Rules;

pub use kcore::place::{Place, Sentence};
pub use kite_symbolic::proof::{Counts, Invariant};
pub use kite_symbolic::rewrite::Limits;
pub use lemmas::{LemmaCase, LemmaReport, LemmaVerdict, Lemmas};
pub(crate) use recall::Grounds;
pub use results::{
    Binding, ClaimReport, Counterexample, Difference, Failure, Origin, Proofs, Trust, Verdict,
};
pub(crate) use saved::Folder;

use crate::load::{Loaded, load};
use crate::shard::Shard;
pub use crate::watcher::Watcher;
use crate::{Backend, Cache, Options, Report, Theory, workers};

/// The claims of a file, with the definition that they are about.
///
/// ```
/// use kite::prove::{Plan, Specification, Verdict};
/// use kite::{Cache, Options};
///
/// let (file, imp) = ("examples/imp/proofs/sum-false-spec.k", "examples/imp/imp.md");
/// let specification = Specification::load(file, imp, &Options::default(), None, Cache::none())?;
/// let proofs = specification.prove(&Plan::default(), &())?;
///
/// assert!(!proofs.all_proved());
/// assert_eq!(proofs.claims[0].verdict, Verdict::Refuted);
/// let counterexample = proofs.claims[0].failure.as_ref().and_then(|failure| failure.counterexample.as_ref());
/// assert!(counterexample.is_some_and(|run| run.values.iter().any(|binding| binding.name == "N")));
/// # Ok::<(), kite::Report>(())
/// ```
pub struct Specification {
    loaded: Loaded,
    cache: Arc<Cache>,
    /// Made when there is first a counterexample to replay.
    interpreter: OnceLock<Interpreter>,
}

/// What to prove, and with how much effort.
#[derive(Clone)]
pub struct Plan {
    /// Labels, with or without their modules. Only these claims and what they depend on are proved or
    /// assumed. With no labels, all claims are.
    pub claims: Vec<String>,
    /// Whether a path on which a builtin has no value, or a claim whose precondition cannot hold, counts as
    /// proved, as it does in K.
    pub assume_defined: bool,
    /// The labels of the rules that give the heads of loops, whose invariants are then inferred.
    pub loop_heads: Vec<String>,
    /// The cells that tell one head from another, beside the main one.
    pub loop_cells: Vec<String>,
    /// For each claim.
    pub limits: Limits,
    /// How many claims to work on at once.
    pub jobs: NonZeroUsize,
    /// A folder in which proofs, finished or not, are saved and looked for.
    pub save: Option<PathBuf>,
    /// Which of the claims to report on. Any other that their proofs use is proved too.
    pub shard: Shard,
}

impl Default for Plan {
    fn default() -> Plan {
        Plan {
            claims: Vec::new(),
            assume_defined: false,
            loop_heads: Vec::new(),
            loop_cells: Vec::new(),
            limits: Limits::default(),
            jobs: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            save: None,
            shard: Shard::WHOLE,
        }
    }
}

impl Specification {
    /// Loads the claims and lemmas of `module`, which for `a-spec.k` is `A-SPEC` unless it is given.
    /// `options` are those of the definition, whose `[symbolic]` modules are taken whatever they say.
    pub fn load(
        path: impl AsRef<Path>,
        definition: impl AsRef<Path>,
        options: &Options,
        module: Option<&str>,
        cache: Cache,
    ) -> Result<Specification, Report> {
        let (path, definition) = (path.as_ref(), definition.as_ref());
        let options = Options { backend: Backend::Symbolic, ..options.clone() };
        let compile = || kite_frontend::compile_spec(path, definition, &options, module);
        let loaded = load(&[path, definition], (&options, module), &cache, compile)?;
        Ok(Specification { loaded, cache: Arc::new(cache), interpreter: OnceLock::new() })
    }

    /// Gives each claim that the plan selects a verdict. An error means that the plan is wrong.
    pub fn prove(&self, plan: &Plan, watcher: &dyn Watcher) -> Result<Proofs, Report> {
        loops::cut_points(self.theory(), plan).map_err(|error| self.report(error))?;
        session::prove(self, plan, watcher).map_err(|error| self.report(error))
    }

    /// Tries each lemma on generated values and on the solver, with no lemma assumed. Of the plan, only the
    /// limits and the number of jobs matter.
    pub fn check_lemmas(&self, plan: &Plan, watcher: &dyn Watcher) -> Result<Lemmas, Report> {
        lemmas::check(self, plan, watcher).map_err(|error| self.report(error))
    }

    /// Whether the claim of a report has this label, with or without its module.
    pub fn answers_to(&self, report: &ClaimReport, label: &str) -> bool {
        self.claims()[report.id].answers_to(label)
    }

    fn theory(&self) -> &Theory {
        &self.loaded.compiled.theory
    }

    pub(crate) fn claims(&self) -> &Table<ClaimId, Claim> {
        &self.loaded.compiled.claims
    }

    fn rules(&self) -> Result<Rules<'_>, Diagnostic> {
        Rules::new(self.theory())
    }

    fn report(&self, diagnostic: Diagnostic) -> Report {
        Report { diagnostics: vec![diagnostic], sources: self.loaded.sources.clone() }
    }
}
