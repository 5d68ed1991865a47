//! The K files that are built in: the standard modules in `builtin/`, and the EVM in `evm/`.

use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, File, include_dir};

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

/// Whether any standard file declares `module`.
pub fn is_standard_module(module: &str) -> bool {
    let mut folders = Vec::from_iter(FILES.get_dir(STANDARD));
    while let Some(folder) = folders.pop() {
        if folder.files().any(|file| declares(file, module)) {
            return true;
        }
        folders.extend(folder.dirs());
    }
    false
}

/// The name of the standard file that declares `module`, among those that a definition has to require.
pub fn standard_file_with(module: &str) -> Option<String> {
    let file = FILES.get_dir("builtin")?.files().find(|file| declares(file, module))?;
    Some(file.path().file_name()?.display().to_string())
}

fn declares(file: &File, module: &str) -> bool {
    let mut lines = file.contents_utf8().unwrap_or_default().lines();
    lines.any(|line| line.split_whitespace().take(2).eq(["module", module]))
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
