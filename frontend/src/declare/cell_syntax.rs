//! The sorts and productions that K generates for a cell, under the names that rules may use.

use kcore::{Diagnostic, Id};

use super::attributes;
use super::generated::{FUNCTION, Origin, TOTAL, argument, call, terminal};
use crate::definition::{
    Associativity, Attributes, Cell, CellId, Collection, CollectionKind, Content, Definition, Grouping, Key,
    Multiplicity, Production, ProductionId, Role, SortDeclaration, SortId, SortShape, Term, TermKind,
};
use crate::spelling::capitalised;

pub struct Blueprint<'b> {
    pub name: &'b str,
    pub attributes: Attributes,
    pub inside: Inside,
    pub origin: Origin,
}

pub enum Inside {
    Leaf { sort: SortId, initial: Term },
    Children(Vec<CellId>),
}

/// `NextLocCell` for `next-loc`.
pub fn sort_name(cell: &str) -> String {
    cell.split('-').map(capitalised).chain(["Cell".to_owned()]).collect()
}

pub fn declare(definition: &mut Definition, blueprint: Blueprint) -> Result<CellId, Diagnostic> {
    let Blueprint { name, attributes, inside, origin } = blueprint;
    let (id, sort_name) = (CellId::new(definition.cells.len()), sort_name(name));
    let sort = definition.sorts.intern(&sort_name, SortShape::Plain);
    let mut generator = Generator { definition, id, name, sort, sort_name, origin };
    let (content, arguments) = match inside {
        Inside::Leaf { sort, initial } => (Content::Leaf { sort, initial }, vec![sort]),
        Inside::Children(children) => {
            let arguments =
                children.iter().map(|&child| generator.definition.cells[child].sort_in_parent()).collect();
            (Content::Parent { fragment: generator.fragment(&children), children }, arguments)
        }
    };
    let multiplicity = generator.multiplicity(&attributes, &content)?;
    let tagged = generator.tagged(Role::Cell(id), "", sort, &arguments);
    let production = generator.definition.declare(Production { attributes: attributes.clone(), ..tagged });
    let has_variable = has_variable(generator.definition, &content);
    let initializer =
        generator.initializer(multiplicity, has_variable || attributes.has(Key::Stream), &content);
    if attributes.has(Key::Exit) {
        let top = generator.named_sort("GeneratedTopCell");
        generator.definition.declare(origin.prefix(
            Role::ExitCode(id),
            "getExitCode",
            SortId::INT,
            &[top],
            &[FUNCTION],
        ));
    }
    let initially_present = multiplicity == Multiplicity::One || has_variable || attributes.has(Key::Initial);
    let (name, Origin { module, span }) = (name.to_owned(), origin);
    let cell = Cell {
        name,
        sort,
        production,
        initializer,
        content,
        multiplicity,
        initially_present,
        parent: None,
        attributes,
        module,
        span,
    };
    cell.children().iter().for_each(|&child| definition.cells[child].parent = Some(id));
    Ok(definition.cells.push(cell))
}

/// Whether the initial content mentions a variable of any kind.
fn has_variable(definition: &Definition, content: &Content) -> bool {
    match content {
        Content::Parent { children, .. } => {
            children.iter().any(|&child| has_variable(definition, &definition.cells[child].content))
        }
        Content::Leaf { initial, .. } => {
            let mut found = false;
            initial.walk(&mut |term| {
                found |=
                    matches!(term.kind, TermKind::Variable(_)) || term.sort == SortId::CONFIGURATION_VARIABLE;
            });
            found
        }
    }
}

struct Generator<'g> {
    definition: &'g mut Definition,
    id: CellId,
    name: &'g str,
    sort: SortId,
    sort_name: String,
    origin: Origin,
}

impl Generator<'_> {
    fn named_sort(&mut self, name: &str) -> SortId {
        self.definition.sorts.intern(name, SortShape::Plain)
    }

    fn subsort(&mut self, lesser: SortId, greater: SortId) {
        self.definition.declare(self.origin.production(
            Role::Subsort,
            "",
            greater,
            vec![argument(lesser)],
            &[],
        ));
    }

    /// `<name>suffix ... </name>suffix`
    fn tagged(&self, role: Role, suffix: &str, sort: SortId, arguments: &[SortId]) -> Production {
        let (open, close) = (format!("<{}>{suffix}", self.name), format!("</{}>{suffix}", self.name));
        let items = [terminal(&open)]
            .into_iter()
            .chain(arguments.iter().copied().map(argument))
            .chain([terminal(&close)]);
        self.origin.production(role, &open, sort, items.collect(), &[])
    }

    fn fragment(&mut self, children: &[CellId]) -> ProductionId {
        let mut arguments = Vec::new();
        for &id in children {
            let child = &self.definition.cells[id];
            if let Multiplicity::Many(collection) = child.multiplicity {
                arguments.push(collection.sort);
                continue;
            }
            let (sort, name) = (child.sort, self.definition.sorts[child.sort].name.clone());
            let optional = self.named_sort(&format!("{name}Opt"));
            self.subsort(sort, optional);
            self.definition.declare(self.origin.prefix(
                Role::CellNotInFragment(id),
                &format!("no{name}"),
                optional,
                &[],
                &[],
            ));
            arguments.push(optional);
        }
        let sort = self.named_sort(&format!("{}Fragment", self.sort_name));
        self.definition.declare(self.tagged(Role::CellFragment(self.id), "-fragment", sort, &arguments))
    }

    fn initializer(
        &mut self,
        multiplicity: Multiplicity,
        has_input: bool,
        content: &Content,
    ) -> ProductionId {
        let takes_map = |&child: &CellId| {
            self.definition.productions[self.definition.cells[child].initializer].arguments().next().is_some()
        };
        let is_top = self.sort_name == "GeneratedTopCell";
        let needs_map = has_input
            || is_top
            || matches!(content, Content::Parent { children, .. } if children.iter().any(takes_map));
        let (arguments, entries) =
            if needs_map { (&[SortId::MAP][..], &[FUNCTION][..]) } else { (&[][..], &[FUNCTION, TOTAL][..]) };
        let sort =
            if let Multiplicity::Many(collection) = multiplicity { collection.sort } else { self.sort };
        let label = format!("init{}", self.sort_name);
        self.definition.declare(self.origin.prefix(
            Role::CellInitializer(self.id),
            &label,
            sort,
            arguments,
            entries,
        ))
    }

    fn multiplicity(
        &mut self,
        attributes: &Attributes,
        content: &Content,
    ) -> Result<Multiplicity, Diagnostic> {
        let unknown = |key: Key, expected: &str| {
            let (argument, span) =
                attributes.get(key).map_or(("", self.origin.span), |found| (&found.argument, found.span));
            Diagnostic::error(format!("unknown {} `{argument}`", key.name()))
                .label(span, format!("expected {expected}"))
        };
        let kind = match (attributes.argument(Key::Multiplicity), attributes.argument(Key::Type)) {
            (None | Some("1"), _) => return Ok(Multiplicity::One),
            (Some("?"), _) => {
                let absent = self.origin.prefix(
                    Role::CellAbsent(self.id),
                    &format!(".{}", self.sort_name),
                    self.sort,
                    &[],
                    &[],
                );
                return Ok(Multiplicity::Optional { absent: self.definition.declare(absent) });
            }
            (Some("*"), Some("Map")) => CollectionKind::Map,
            (Some("*"), Some("Set")) => CollectionKind::Set,
            (Some("*"), Some("List")) => CollectionKind::List,
            (Some("*"), Some("Bag") | None) => CollectionKind::Bag,
            (Some("*"), _) => return Err(unknown(Key::Type, "`Map`, `Set` or `List`")),
            _ => return Err(unknown(Key::Multiplicity, "`1`, `?` or `*`")),
        };
        let key = match (kind, content) {
            (CollectionKind::Map, Content::Parent { children, .. }) if !children.is_empty() => {
                Some(self.definition.cells[children[0]].sort_in_parent())
            }
            (CollectionKind::Map, _) => {
                let error = Diagnostic::error(format!(
                    "`<{}>` has the type `Map`, but no cell inside it to be its key",
                    self.name
                ));
                return Err(error.at(self.origin.span).note("add one, or use the type `Set` or `List`"));
            }
            _ => None,
        };
        Ok(Multiplicity::Many(self.collection(kind, key)))
    }

    fn collection(&mut self, kind: CollectionKind, key: Option<SortId>) -> Collection {
        let (id, origin, kind_name) = (self.id, self.origin, format!("{kind:?}"));
        let name = format!("{}{kind_name}", self.sort_name);
        let sort = self.named_sort(&name);
        let kept_as = if kind == CollectionKind::Bag { "Set" } else { &kind_name };
        let hook = |operation: &str| format!("{}.{operation}", kept_as.to_uppercase());
        let attributes =
            attributes::generated(&[(Key::Hook, &hook(kept_as)), (Key::CellCollection, "")], origin.span);
        self.definition.modules[origin.module].sorts.push(SortDeclaration {
            sort,
            attributes,
            span: origin.span,
        });
        self.subsort(self.sort, sort);

        let (unit_label, element_label) = (format!(".{name}"), format!("{name}Item"));
        let unit = origin.prefix(
            Role::CellsUnit(id),
            &unit_label,
            sort,
            &[],
            &[FUNCTION, TOTAL, (Key::Hook, &hook("unit"))],
        );
        let arguments: Vec<SortId> = key.into_iter().chain([self.sort]).collect();
        let entries = [FUNCTION, TOTAL, (Key::Hook, &hook("element"))];
        let element = origin.prefix(Role::CellsElement(id), &element_label, sort, &arguments, &entries);
        // Cells side by side are a `Bag` wherever they can be, hence `avoid`.
        let entries = [
            FUNCTION,
            (Key::Hook, &hook("concat")),
            (Key::Avoid, ""),
            (Key::Assoc, ""),
            (Key::Unit, &unit_label),
            (Key::Element, &element_label),
        ];
        let concatenation = origin.production(
            Role::CellsConcatenation(id),
            &format!("_{name}_"),
            sort,
            vec![argument(sort); 2],
            &entries,
        );
        if let Some(key) = key {
            let items = [vec![argument(key)], call("in_keys", &[sort])].concat();
            let entries = [FUNCTION, TOTAL, (Key::Hook, "MAP.in_keys")];
            self.definition.declare(origin.production(
                Role::CellsHaveKey(id),
                &format!("{name}:in_keys"),
                SortId::BOOL,
                items,
                &entries,
            ));
            self.definition.declare(origin.prefix(
                Role::CellKey(id),
                &format!("{name}Key"),
                key,
                &[self.sort],
                &[FUNCTION, TOTAL],
            ));
        }
        let [unit, element, concatenation] =
            [unit, element, concatenation].map(|production| self.definition.declare(production));
        let group = Associativity { grouping: Grouping::Left, productions: vec![concatenation] };
        self.definition.modules[origin.module].associativities.push(group);
        Collection { kind, sort, unit, element, concatenation }
    }
}
