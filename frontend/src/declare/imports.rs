//! Resolves imports, adds those that K makes unasked, and orders each module after its imports.

use std::path::Path;

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Id, Sources, Span, Table};
use rustc_hash::FxHashMap;

use crate::definition::{Import, ModuleId, Visibility};
use crate::files::{self, Files};
use crate::load::Spec;
use crate::outer::{self, ast};
use crate::{Backend, Options, spelling};

/// The standard module behind the cells that have a `stream`.
pub const STREAMS_MODULE: &str = "K-STREAMS";

pub struct Graph {
    /// Without those of the other backend.
    pub modules: Table<ModuleId, ast::Module>,
    pub imports: Table<ModuleId, Vec<Import>>,
    pub main: ModuleId,
    /// The main module before any monitor took its place.
    pub monitored: ModuleId,
    pub syntax: ModuleId,
    pub spec: Option<ModuleId>,
}

/// Takes the modules out of `files`. A fault is added to its diagnostics.
pub fn graph(files: &mut Files, path: &Path, spec: Option<Spec>, options: &Options) -> Option<Graph> {
    let other_backend = if options.backend == Backend::Concrete { "symbolic" } else { "concrete" };
    let (excluded, modules): (Vec<_>, Vec<_>) =
        distinct(files).into_iter().partition(|module| module.has(other_backend));
    let modules: Table<ModuleId, ast::Module> = modules.into_iter().collect();
    let ids: FxHashMap<&str, ModuleId> =
        modules.iter().map(|(id, module)| (module.name.text.as_str(), id)).collect();
    let is_excluded = |name: &str| excluded.iter().any(|module| module.name.text == name);

    let mut imports: Table<ModuleId, Vec<Import>> = modules.ids().map(|_| Vec::new()).collect();
    for (id, module) in modules.iter() {
        let default = if module.has("private") { Visibility::Private } else { Visibility::Public };
        for ast::Import { name, visibility } in
            module.imports.iter().filter(|import| !is_excluded(&import.name.text))
        {
            match ids.get(name.text.as_str()) {
                Some(&module) => imports[id].push(Import {
                    module,
                    visibility: visibility.unwrap_or(default),
                    span: name.span,
                }),
                None => files.diagnostics.push(unknown_module(name, &modules, &files.sources)),
            }
        }
    }

    if files.must_stop() {
        return None;
    }

    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().to_uppercase();
    let main_name = &options.main_module.clone().unwrap_or_else(|| stem(path));
    let mut find = |name: &str, option: &str, file: Option<FileId>| {
        ids.get(name).copied().or_else(|| {
            // The file's last module stands in, so that the faults of its syntax are found too.
            let last = modules.ids().rfind(|&id| Some(modules[id].span.file) == file);
            let reason =
                if is_excluded(name) { &format!("is marked `{other_backend}`") } else { "is missing" };
            let error = Diagnostic::error(format!("the {option} module `{name}` {reason}"));
            let error = swallowed(name, modules.values(), &files.sources)
                .unwrap_or_else(|| suggest(error, last.map(|id| &modules[id].name), file, option));
            files.diagnostics.push(error);
            last
        })
    };
    let main = find(main_name, "main", files.root);
    let syntax = match &options.syntax_module {
        Some(name) => find(name, "syntax", files.root),
        None => ids.get(format!("{main_name}-SYNTAX").as_str()).copied().or(main),
    };
    let spec = match spec {
        Some(Spec { path, module }) => {
            Some(find(module.unwrap_or(&stem(path)), "spec", files.spec.or(files.root))?)
        }
        None => None,
    };
    let (monitored, syntax) = (main?, syntax?);
    let mut main = monitored;
    for monitor in
        files.monitors.iter().filter_map(|&file| modules.ids().rfind(|&id| modules[id].span.file == file))
    {
        let span = modules[monitor].name.span;
        imports[monitor].push(Import { module: main, visibility: Visibility::Public, span });
        main = monitor;
    }
    add_implied(&modules, &ids, main, &mut imports);
    let order = order(&modules, &imports).map_err(|error| files.diagnostics.push(error)).ok()?;
    Some(Graph { modules, imports, main, monitored, syntax, spec }.renumber(&order))
}

/// A module may be read twice from copies of one file, but otherwise has one declaration.
fn distinct(files: &mut Files) -> Vec<ast::Module> {
    let mut spans: FxHashMap<String, Span> = FxHashMap::default();
    let mut modules = std::mem::take(&mut files.modules);
    modules.retain(|module| {
        let first = *spans.entry(module.name.text.clone()).or_insert(module.span);
        let identity = |span: Span| {
            let source = &files.sources[span.file];
            (Path::new(&source.name).file_name(), span.start, &source.text[span.range()])
        };
        if identity(first) != identity(module.span) {
            let error = Diagnostic::error(format!("the module `{}` is declared twice", module.name.text));
            let keyword = Span { end: first.start + "module".len() as u32, ..first };
            files.diagnostics.push(error.at(module.name.span).label(keyword, "first declared here"));
        }
        first == module.span
    });
    modules
}

fn unknown_module(name: &ast::Name, modules: &Table<ModuleId, ast::Module>, sources: &Sources) -> Diagnostic {
    let error = Diagnostic::error(format!("there is no module `{}`", name.text)).at(name.span);
    let known = modules.values().filter(|module| {
        module.span.file != name.span.file || !module.span.range().contains(&(name.span.start as usize))
    });
    let advice = "check the name, or add a `requires` for the file that declares it";
    swallowed(&name.text, modules.values(), sources).unwrap_or_else(|| {
        match files::standard_file_with(&name.text) {
            Some(file) => error.note(format!("add `requires \"{file}\"` at the top of the file")),
            None => {
                spelling::suggest(error, &name.text, known.map(|module| module.name.text.as_str()), advice)
            }
        }
    })
}

/// The error for a module whose heading is read as a part of the rule before it.
fn swallowed<'m>(
    name: &str,
    modules: impl Iterator<Item = &'m ast::Module>,
    sources: &Sources,
) -> Option<Diagnostic> {
    modules.flat_map(ast::Module::bubbles).find_map(|bubble| {
        let text = &sources[bubble.span.file].text[bubble.span.range()];
        let words = text.split_whitespace().tuple_windows();
        let (before, keyword, _) =
            words.into_iter().find(|&(_, keyword, next)| keyword == "module" && next == name)?;
        let word = if outer::keyword_like(before) == Some("endmodule") { before } else { keyword };
        let start = bubble.span.start as usize + (word.as_ptr().addr() - text.as_ptr().addr());
        Some(outer::misspelt_keyword(word)?.at(Span::new(bubble.span.file, start..start + word.len())))
    })
}

fn suggest(error: Diagnostic, last: Option<&ast::Name>, root: Option<FileId>, option: &str) -> Diagnostic {
    match (last, root) {
        (Some(last), _) => error
            .label(last.span, "this is the file's last module")
            .note(format!("choose a module with `--{option}-module {}`", last.text)),
        (None, Some(file)) => error.label(Span::new(file, 0..0), "this file has no modules"),
        (None, None) => error,
    }
}

fn add_implied(
    modules: &Table<ModuleId, ast::Module>,
    ids: &FxHashMap<&str, ModuleId>,
    main: ModuleId,
    imports: &mut Table<ModuleId, Vec<Import>>,
) {
    let (mut seen, mut pending) = (vec![false; modules.len()], vec![main]);
    while let Some(module) = pending.pop() {
        if !std::mem::replace(&mut seen[module.index()], true) {
            pending.extend(imports[module].iter().map(|import| import.module));
        }
    }
    let mut add = |importer: ModuleId, name: &str| {
        let span = modules[importer].name.span;
        imports[importer].extend(ids.get(name).map(|&module| Import {
            module,
            visibility: Visibility::Public,
            span,
        }));
    };
    let configured = modules.ids().filter(|&id| modules[id].configurations().next().is_some()).collect_vec();
    if !configured.iter().any(|module| seen[module.index()]) {
        add(main, "DEFAULT-CONFIGURATION");
    }
    configured.into_iter().for_each(|module| add(module, "MAP"));
}

/// The modules in the order that they were read, but each after its imports.
fn order(
    modules: &Table<ModuleId, ast::Module>,
    imports: &Table<ModuleId, Vec<Import>>,
) -> Result<Vec<ModuleId>, Diagnostic> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; modules.len()]);
    for root in modules.ids() {
        let mut path = vec![root];
        while let Some(&module) = path.last() {
            let Some(import) = imports[module].iter().find(|import| !is_placed[import.module.index()]) else {
                order.extend((!std::mem::replace(&mut is_placed[module.index()], true)).then_some(module));
                path.pop();
                continue;
            };
            if let Some(start) = path.iter().position(|&other| other == import.module) {
                let cycle = path[start..]
                    .iter()
                    .chain([&import.module])
                    .map(|&id| &modules[id].name.text)
                    .join(" imports ");
                return Err(Diagnostic::error("modules import each other in a cycle")
                    .at(import.span)
                    .note(cycle));
            }
            path.push(import.module);
        }
    }
    Ok(order)
}

impl Graph {
    fn renumber(self, order: &[ModuleId]) -> Graph {
        let mut new_ids: Table<ModuleId, ModuleId> = self.modules.ids().collect();
        order.iter().enumerate().for_each(|(position, &old)| new_ids[old] = ModuleId::new(position));
        let renumbered = |import: &Import| Import { module: new_ids[import.module], ..*import };
        let imports = order.iter().map(|&old| self.imports[old].iter().map(renumbered).collect()).collect();
        let modules =
            new_ids.values().zip(self.modules).sorted_by_key(|(id, _)| **id).map(|(_, module)| module);
        let (main, monitored, syntax) = (new_ids[self.main], new_ids[self.monitored], new_ids[self.syntax]);
        Graph {
            modules: modules.collect(),
            imports,
            main,
            monitored,
            syntax,
            spec: self.spec.map(|spec| new_ids[spec]),
        }
    }
}
