//! The K files that are built in: the standard modules in `builtin/`, and the EVM in `evm/`.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, File, include_dir};
use rustc_hash::FxHashMap;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../semantics");

/// What stands for the built-in EVM wherever the path of a definition is expected.
pub const EVM: &str = "evm";

/// What stands in the same way for all the standard modules together.
pub const STANDARD: &str = "builtin";

const EVM_ROOT: &str = "evm/evm.md";
pub const PRELUDE: &str = "builtin/prelude.md";

/// The file that declares K's own notation.
pub const NOTATION: &str = "builtin/kast.md";

/// The built-in definition that `path` stands for.
pub fn root(path: &Path) -> Option<PathBuf> {
    let roots = [(EVM, EVM_ROOT), (STANDARD, "builtin/builtin.md")];
    roots.into_iter().find(|(name, _)| path.as_os_str() == *name).map(|(_, root)| root.into())
}

pub fn text(path: &Path) -> Option<&'static str> {
    FILES.get_file(path)?.contents_utf8()
}

/// The built-in file that `requires "name"` means in another one, or else in a user's file.
pub fn find(name: &str, from: Option<&Path>) -> Option<PathBuf> {
    // The standard files once ended in `.k`, and K still answers to those names.
    let literate = name.strip_suffix(".k").map_or(name.to_owned(), |stem| format!("{stem}.md"));
    let evm = if name == "evm.md" { EVM_ROOT } else { name };
    let beside = from.map(|from| without_detours(&from.with_file_name(name)));
    let mut candidates = beside.into_iter().chain([Path::new("builtin").join(literate), evm.into()]);
    candidates.find(|path| text(path).is_some())
}

/// The name of the standard file that declares `module`, among those that a definition has to require.
pub fn standard_file_with(module: &str) -> Option<String> {
    let file = FILES.get_dir("builtin")?.files().find(|file| modules(file).any(|name| name == module))?;
    Some(file.path().file_name()?.display().to_string())
}

/// The built-in definition, [`STANDARD`] or [`EVM`], in whose folder `module` is declared.
pub fn built_in_with(module: &str) -> Option<&'static str> {
    static HOMES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let (mut homes, mut pending) = (FxHashMap::default(), vec![&FILES]);
        while let Some(folder) = pending.pop() {
            let home = if folder.path().starts_with(EVM) { EVM } else { STANDARD };
            homes.extend(folder.files().flat_map(modules).map(|module| (module, home)));
            pending.extend(folder.dirs());
        }
        homes
    });
    HOMES.get(module).copied()
}

fn modules(file: &'static File) -> impl Iterator<Item = &'static str> {
    let lines = file.contents_utf8().unwrap_or_default().lines();
    lines.filter_map(|line| line.trim_start().strip_prefix("module ")?.split_whitespace().next())
}

fn without_detours(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = direct.pop(),
            _ => direct.push(component),
        }
    }
    direct
}
