//! A Certora `.conf` file: which sources to compile, and which specification to verify of which contract.

use std::fs;
use std::path::{Path, PathBuf};

use kcore::Diagnostic;
use kite_solidity::Solc;
use serde_json::{Map, Value};

/// How many files may stand behind one, by `override_base_config`.
const MOST_BASES: usize = 16;

/// Those that only steer Certora's own prover or its reports, or allow it an assumption that Kite does not make.
const WITHOUT_EFFECT: &[&str] = &[
    "msg",
    "rule_sanity",
    "optimistic_loop",
    "loop_iter",
    "optimistic_hashing",
    "hashing_length_bound",
    "optimistic_contract_recursion",
    "contract_recursion_limit",
    "optimistic_summary_recursion",
    "summary_recursion_limit",
    "multi_assert_check",
    "precise_bitwise_ops",
    "prover_args",
    "smt_timeout",
    "process",
    "solc_allow_path",
    "ignore_solidity_warnings",
    "enforce_require_reason",
    "wait_for_results",
    "mutations",
    "split_rules",
    "nondet_difficult_funcs",
    "nondet_minimal_difficulty",
    "global_timeout",
    "max_concurrent_rules",
    "coverage_info",
    "multi_example",
    "short_output",
    "disable_local_type_checking",
    "java_args",
    "prover_version",
    "prover_resource_files",
    "protocol_author",
    "protocol_name",
    "url_visibility",
    "server",
    "cache",
    "build_cache",
];

#[derive(Default)]
pub struct Configuration {
    pub specification: PathBuf,
    pub files: Vec<PathBuf>,
    /// The first is the one that is verified.
    pub contracts: Vec<String>,
    /// Each is a contract, one of its variables, and another contract.
    pub links: Vec<[String; 3]>,
    /// Those whose methods rules range over. With none, all.
    pub parametric: Vec<String>,
    /// With none, all.
    pub rules: Vec<String>,
    pub excluded_rules: Vec<String>,
    pub options: Options,
    pub solc: Solc,
}

/// Those that bear on what a specification means.
#[derive(Clone, Default)]
pub struct Options {
    /// The names or signatures of those that rules range over. With none, all.
    pub methods: Vec<String>,
    pub excluded_methods: Vec<String>,
    /// Whether a call that some known contract has a function for goes to such a contract.
    pub auto_dispatcher: bool,
    /// Whether a call with no input that goes to no known contract succeeds just if there is no code.
    pub optimistic_fallback: bool,
    /// Whether the run for a `satisfy` need not meet the earlier ones.
    pub independent_satisfy: bool,
}

impl Configuration {
    /// Its paths are relative to `root`.
    pub fn read(file: &Path, root: &Path) -> Result<Configuration, Diagnostic> {
        let mut configuration = Configuration::default();
        let mut settings = settings(file)?;
        for _ in 0..MOST_BASES {
            let Some(Value::String(base)) = settings.remove("override_base_config") else { break };
            settings = self::settings(&root.join(base))?.into_iter().chain(settings).collect();
        }
        for (key, value) in &settings {
            let problem = |problem| Diagnostic::error(format!("{}: `{key}` {problem}", file.display()));
            configuration.set(key, value, root).map_err(problem)?;
        }
        if configuration.files.is_empty() || !settings.contains_key("verify") {
            return Err(Diagnostic::error(format!("{} needs `files` and `verify`", file.display())));
        }
        Ok(configuration)
    }

    fn set(&mut self, key: &str, value: &Value, root: &Path) -> Result<(), &'static str> {
        let text = || value.as_str().ok_or("must be a string");
        let texts = || match value {
            Value::Array(items) => {
                items.iter().map(|it| it.as_str().map(str::to_owned).ok_or("must list strings")).collect()
            }
            _ => text().map(|text| vec![text.to_owned()]),
        };
        let flag = || value.as_bool().ok_or("must be `true` or `false`");
        match key {
            "files" => {
                for entry in texts()? {
                    let stem =
                        Path::new(&entry).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
                    let (file, contract) = entry.split_once(':').unwrap_or((&entry, stem));
                    self.files.push(root.join(file));
                    self.contracts.push(contract.to_owned());
                }
            }
            "verify" => {
                let (contract, file) = text()?.split_once(':').ok_or("must be `Contract:file.spec`")?;
                self.contracts.insert(0, contract.to_owned());
                self.specification = root.join(file);
            }
            "link" => {
                for link in texts()? {
                    let parts: Vec<_> = link.split([':', '=']).map(str::to_owned).collect();
                    self.links.push(parts.try_into().map_err(|_| "must list `Contract:variable=Contract`")?);
                }
            }
            "packages" => {
                for package in texts()? {
                    let (prefix, folder) = package.split_once('=').ok_or("must list `prefix=folder`")?;
                    self.solc.packages.push((prefix.to_owned(), root.join(folder)));
                }
            }
            "parametric_contracts" => self.parametric = texts()?,
            "rule" => self.rules = texts()?,
            "exclude_rule" => self.excluded_rules = texts()?,
            "method" => self.options.methods = texts()?,
            "exclude_method" => self.options.excluded_methods = texts()?,
            "auto_dispatcher" => self.options.auto_dispatcher = flag()?,
            "optimistic_fallback" => self.options.optimistic_fallback = flag()?,
            "independent_satisfy" => self.options.independent_satisfy = flag()?,
            "solc" => self.solc.program = text()?.into(),
            "solc_evm_version" => self.solc.fork = Some(text()?.to_owned()),
            "solc_via_ir" => self.solc.via_ir = flag()?,
            "solc_optimize" => {
                let runs = value.as_u64().or_else(|| value.as_str()?.parse().ok());
                self.solc.optimizer_runs = Some(runs.ok_or("must be a number of runs")?);
            }
            _ if WITHOUT_EFFECT.contains(&key) => {}
            _ => return Err("is not supported"),
        }
        Ok(())
    }
}

fn settings(file: &Path) -> Result<Map<String, Value>, Diagnostic> {
    let unreadable = |error: String| Diagnostic::error(format!("cannot read {}: {error}", file.display()));
    let text = fs::read_to_string(file).map_err(|error| unreadable(error.to_string()))?;
    json5::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| unreadable(error.to_string()))
}
