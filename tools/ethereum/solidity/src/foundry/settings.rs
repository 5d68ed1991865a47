//! The few settings in `foundry.toml` that tell where a build is and whether it is the one that is wanted.

use std::path::{Path, PathBuf};

use kcore::Diagnostic;
use toml::{Table, Value};

use crate::json;

pub const FILE: &str = "foundry.toml";

pub struct Settings {
    pub root: PathBuf,
    pub cache: PathBuf,
    pub out: Option<String>,
    pub evm_version: Option<String>,
    pub optimizer: bool,
    pub optimizer_runs: u64,
    pub via_ir: bool,
    pub internal_reverts: bool,
    /// Whether some sources are left out of the build.
    pub skips: bool,
}

impl Settings {
    pub fn find(folder: &Path) -> Result<Settings, Diagnostic> {
        let absolute = folder.canonicalize().map_err(|error| json::unreadable(folder, error))?;
        let Some(root) = absolute.ancestors().find(|folder| folder.join(FILE).is_file()) else {
            return Err(Diagnostic::error(format!("there is no {FILE} in {} or above it", folder.display()))
                .note("name the folder of a Foundry project with `--root`"));
        };
        let file = root.join(FILE);
        let text = std::fs::read_to_string(&file).map_err(|error| json::unreadable(&file, error))?;
        let table = text.parse().map_err(|error| json::unreadable(&file, error))?;
        Ok(Settings::new(root, &table, |name| std::env::var(name).ok()))
    }

    /// The environment comes first, then the chosen profile, then the default one.
    fn new(root: &Path, table: &Table, variable: impl Fn(&str) -> Option<String>) -> Settings {
        let chosen = variable("FOUNDRY_PROFILE");
        let setting = |key: &str| {
            let in_profile = |name: &str| {
                let profile = table.get("profile")?.get(name)?;
                Some(match profile.get(key).or_else(|| profile.get(key.replace('_', "-")))? {
                    Value::String(text) => text.clone(),
                    Value::Boolean(value) => value.to_string(),
                    Value::Integer(value) => value.to_string(),
                    _ => String::new(),
                })
            };
            variable(&format!("FOUNDRY_{}", key.to_uppercase()))
                .or_else(|| in_profile(chosen.as_deref()?))
                .or_else(|| in_profile("default"))
        };
        let runs = setting("optimizer_runs").and_then(|runs| runs.parse().ok());
        Settings {
            root: root.to_owned(),
            cache: root
                .join(setting("cache_path").as_deref().unwrap_or("cache"))
                .join("solidity-files-cache.json"),
            out: setting("out"),
            evm_version: setting("evm_version").map(|name| name.to_lowercase()),
            optimizer: setting("optimizer").map_or(runs.is_some_and(|runs| runs > 0), |on| on == "true"),
            optimizer_runs: runs.unwrap_or(200),
            via_ir: setting("via_ir").is_some_and(|on| on == "true"),
            internal_reverts: setting("allow_internal_expect_revert").is_some_and(|on| on == "true"),
            skips: setting("skip").is_some(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_overrides_the_chosen_profile_which_overrides_the_default() {
        let text = "[profile.default]\nout = 'a'\nevm_version = 'Paris'\noptimizer_runs = 7\n\
                    [profile.ci]\nout = 'b'\nvia-ir = true\noptimizer_runs = 8";
        let variables = [("FOUNDRY_PROFILE", "ci"), ("FOUNDRY_OPTIMIZER_RUNS", "9")];
        let variable = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        let settings = Settings::new(Path::new(""), &text.parse().unwrap(), variable);
        assert_eq!((settings.out.as_deref(), settings.evm_version.as_deref()), (Some("b"), Some("paris")));
        assert_eq!((settings.optimizer, settings.optimizer_runs, settings.via_ir), (true, 9, true));
    }
}
