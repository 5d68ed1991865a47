//! Random definitions, over a fixed syntax that reaches every kind of place and pattern.

use fastrand::Rng;

pub const STEPS: u64 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sort {
    K,
    KItem,
    Exp,
    Val,
    Int,
    Word,
    Stack,
    Map,
    Set,
    List,
}

const SYNTAX: &str = r#"
  imports INT imports BOOL imports MAP imports SET imports LIST imports MINT imports K-EQUAL imports COLLECTIONS
  syntax MInt{128}
  syntax Word = MInt{128}
  syntax Val ::= Int | "a" | word(Word) | saved(K) | env(Map)
  syntax Exp ::= Val | "b" | one(Exp) | two(Exp, Exp) | plus(Exp, Exp) [seqstrict] | tidy(Exp)
               | low(Exp) [function] | high(Exp, Exp) [function]
  syntax KResult ::= Val
  syntax KItem ::= "go" | thin(Exp) | pair(Exp, Int) | wide(Exp, Exp, Int, Exp)
  syntax Stack ::= "nil" | on(Exp, Stack)
  rule plus(A:Int, B:Int) => A +Int B
"#;

pub fn definition(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), bound: Vec::new(), calls: 2 };
    let threaded = seed.is_multiple_of(3);
    let thread = "<k> go </k> <stack> nil </stack> <vars> 0 |-> a 1 |-> b </vars>";
    let kind = if seed.is_multiple_of(2) { "Map" } else { "Set" };
    let thread = if threaded {
        format!(
            r#"<threads> <thread multiplicity="*" type="{kind}"> <id> -1 </id> {thread} </thread> </threads>"#
        )
    } else {
        thread.to_owned()
    };
    let mut text = format!(
        "module TEST {SYNTAX} configuration {thread} <set> .Set </set> <list> .List </list> <w> 1p128 </w> <n> {STEPS} </n>\n"
    );
    text += &generator.equations();
    for _ in 0..generator.rng.usize(6..28) {
        text += &generator.step(threaded);
    }
    generator.bound.clear();
    let items: Vec<String> =
        (0..generator.rng.usize(2..30)).map(|_| generator.term(Sort::KItem, 2)).collect();
    let tick = "<n> N => N -Int 1 </n> requires N >Int 0";
    text += &format!("rule <k> .K => {} </k> {tick}\n", items.join(" ~> "));
    text +=
        &format!("rule <k> _:KItem => .K ... </k> {tick} [priority({})]\n", generator.pick(&[50, 200, 200]));
    text + "endmodule\n"
}

/// The content of a cell: a left part, whose holes are patterns, and a right part.
type Template = (&'static str, &'static str);

struct Generator {
    rng: Rng,
    bound: Vec<(String, Sort)>,
    /// Of `low` and `high`, how many a term may call, so that no function leads back to itself.
    calls: usize,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn bound(&mut self, sort: Sort) -> Option<String> {
        let names: Vec<String> =
            self.bound.iter().filter(|(_, s)| *s == sort).map(|(name, _)| name.clone()).collect();
        self.rng.choice(names)
    }

    fn variable(&mut self, sort: Sort) -> String {
        if let Some(name) = self.bound(sort).filter(|_| self.chance(8)) {
            return name;
        }
        let name = format!("X{}", self.bound.len());
        self.bound.push((name.clone(), sort));
        format!("{name}:{sort:?}")
    }

    /// Fills each `$Sort` of a template.
    fn fill(&mut self, template: &str, mut part: impl FnMut(&mut Self, Sort) -> String) -> String {
        use Sort::*;
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let sorts = [KItem, K, Exp, Val, Int, Word, Stack, Map, Set, List];
            let sort = sorts.into_iter().find(|sort| piece.starts_with(&format!("{sort:?}"))).unwrap();
            text = text + &part(self, sort) + &piece[format!("{sort:?}").len()..];
        }
        text
    }

    fn constructor(&mut self, sort: Sort) -> &'static str {
        self.pick(match sort {
            Sort::K => &[".K", "($KItem ~> $K)"],
            Sort::KItem => {
                &["$Exp", "$Exp", "go", "thin($Exp)", "pair($Exp, $Int)", "wide($Exp, $Exp, $Int, $Exp)"]
            }
            Sort::Exp => {
                &["$Val", "$Val", "b", "one($Exp)", "two($Exp, $Exp)", "plus($Exp, $Exp)", "tidy($Exp)"]
            }
            Sort::Val => &["$Int", "$Int", "a", "word($Word)", "saved($K)", "env($Map)"],
            Sort::Int => &["0", "1", "2"],
            Sort::Word => &["1p128", "3p128"],
            Sort::Stack => &["nil", "on($Exp, $Stack)", "on($Exp, $Stack)"],
            Sort::Map => &[".Map", "($Int |-> $Exp)"],
            Sort::Set => &[".Set", "SetItem($Exp)"],
            Sort::List => &[".List", "ListItem($KItem)"],
        })
    }

    fn pattern(&mut self, sort: Sort, depth: usize) -> String {
        if depth == 0 || self.chance(35) {
            return self.variable(sort);
        }
        let template = self.constructor(sort);
        let pattern = self.fill(template, |this, sort| this.pattern(sort, depth - 1));
        if sort == Sort::Exp && self.chance(10) {
            format!("({pattern} #as {})", self.variable(sort))
        } else {
            pattern
        }
    }

    fn term(&mut self, sort: Sort, depth: usize) -> String {
        if let Some(name) = self.bound(sort).filter(|_| depth == 0 || self.chance(55)) {
            return name;
        }
        let computed: &[&str] = match sort {
            Sort::Exp => &["#if $Int <Int $Int #then $Exp #else $Exp #fi", "low($Exp)", "high($Exp, $Exp)"]
                [..=self.calls],
            Sort::Int => &[
                "($Int +Int $Int)",
                "($Int -Int 1)",
                "($Int *Int 3037000500)",
                "($Int %Int 3)",
                "size($Map)",
            ],
            Sort::Word => &["($Word +MInt $Word)", "($Word *MInt $Word)", "($Word /uMInt 3p128)"],
            Sort::K => &["($K ~> $K)"],
            Sort::Map => &["$Map [ $Int <- $Exp ]", "$Map [ $Int <- undef ]"],
            Sort::List => &["($List $List)"],
            Sort::KItem => &["($Map [ $Int ] orDefault thin(a))"],
            _ => &[],
        };
        let mut template = match self.rng.choice(computed).filter(|_| depth > 0 && self.chance(35)) {
            Some(template) => template,
            None => self.constructor(sort),
        };
        while depth == 0 && template.contains('$') {
            template = self.constructor(sort);
        }
        self.fill(template, |this, sort| this.term(sort, depth.saturating_sub(1)))
    }

    fn condition(&mut self) -> String {
        let template = self.pick(&[
            "true",
            "true",
            "true",
            "$Int <=Int $Int",
            "$Exp =/=K $Exp",
            "notBool isVal($Exp)",
            "notBool $Int in keys($Map)",
            "($K ==K $K orBool $Int in_keys($Map))",
        ]);
        self.fill(template, |this, sort| this.term(sort, 1))
    }

    fn equations(&mut self) -> String {
        let mut text = String::new();
        for (calls, name, arity) in [(0, "low", 1), (1, "high", 2)] {
            self.calls = calls;
            for _ in 0..self.rng.usize(..5) {
                self.bound.clear();
                let arguments: Vec<String> = (0..arity).map(|_| self.pattern(Sort::Exp, 2)).collect();
                // A function may build `tidy`, whose own rules call nothing.
                let (right, condition) = (self.term(Sort::Exp, 2), self.condition());
                let priority = self.pick(&[40, 50, 50]);
                text += &format!(
                    "rule {name}({}) => {right} requires {condition} [priority({priority})]\n",
                    arguments.join(", ")
                );
            }
        }
        self.calls = 2;
        let recursive = [
            "two(B, high(A, B))",
            "one(two(high(A, A), B))",
            "high(A, one(B))",
            "two(high(A, b), high(A, B))",
        ];
        text += &format!(
            "rule high(one(A), B) => {} [priority({})]\n",
            self.pick(&recursive),
            self.pick(&[30, 60])
        );
        text + "rule low(E) => E [owise]\nrule high(E, _) => E [owise]\nrule tidy(tidy(E)) => one(E) [anywhere]\n"
    }

    fn step(&mut self, threaded: bool) -> String {
        self.bound.clear();
        let cells: [(&str, u32, &[Template]); 6] = [
            (
                "k",
                95,
                &[
                    ("($KItem", " => $KItem) ..."),
                    ("($KItem", " => .K) ..."),
                    ("($KItem", " => $KItem ~> $KItem ~> $KItem) ..."),
                    ("($KItem ~> $KItem", " => $KItem) ..."),
                    ("$KItem ~> ($KItem", " => $K) ..."),
                    ("$KItem ~> $K", " => $KItem ~> $K"),
                    ("$KItem", " => $K"),
                    ("$KItem ~> $KItem", " => $K"),
                    ("($KItem ~> $KItem ~> $KItem ~> _) #as $K", ""),
                ],
            ),
            (
                "stack",
                35,
                &[
                    ("S", " => on($Exp, S)"),
                    ("on($Exp, S)", " => S"),
                    ("on($Exp, on($Exp, S))", " => on($Exp, S)"),
                    ("on($Exp, S)", " => on($Exp, on($Exp, S))"),
                    ("$Stack", " => $Stack"),
                ],
            ),
            (
                "vars",
                35,
                &[
                    ("... $Int |-> $Exp ...", ""),
                    ("... $Int |-> ($KItem", " => $Exp) ..."),
                    ("... $Int |-> $Exp $Int |-> (_", " => $KItem) ..."),
                    ("... ($Int |-> $Exp", " => .Map) ..."),
                    ("... $Int |-> (env($Map)", " => env($Map [ 1 <- $Exp ])) ..."),
                    ("... (.Map", " => N |-> $Exp) ..."),
                    ("$Map", " => $Map [ $Int <- $Exp ]"),
                ],
            ),
            (
                "set",
                20,
                &[
                    ("... SetItem($Exp) ...", ""),
                    ("... (SetItem($Exp)", " => .Set) ..."),
                    ("S2", " => S2 |Set SetItem($Exp)"),
                ],
            ),
            (
                "list",
                25,
                &[
                    ("ListItem($KItem) ...", ""),
                    ("(ListItem($KItem)", " => .List) ..."),
                    ("... (ListItem($KItem)", " => ListItem($Exp))"),
                    ("ListItem($KItem) (.List", " => ListItem($Exp)) ..."),
                    ("... (.List", " => ListItem($KItem))"),
                    ("$List", " => $List"),
                ],
            ),
            ("w", 15, &[("$Word", " => $Word")]),
        ];
        let mut chosen = Vec::new();
        for (name, percent, templates) in cells {
            if self.chance(percent) {
                let (left, right) = self.pick(templates);
                let depth = if name == "k" { 3 } else { 1 };
                let left =
                    self.fill(left, |this, sort| this.pattern(sort, if sort == Sort::K { 0 } else { depth }));
                chosen.push((name, left, right));
            }
        }
        let cells: Vec<(&str, String)> = (chosen.into_iter())
            .map(|(name, left, right)| {
                (
                    name,
                    format!(
                        "<{name}> {left}{} </{name}> ",
                        self.fill(right, |this, sort| this.term(sort, 2))
                    ),
                )
            })
            .collect();
        let group = |own: bool| -> String {
            cells
                .iter()
                .filter(|(name, _)| matches!(*name, "k" | "stack" | "vars") == own)
                .map(|(_, cell)| cell.as_str())
                .collect()
        };
        let (mut own, shared) = (group(true), group(false));
        if threaded && !own.is_empty() {
            let other = self.pick(&[
                "",
                "",
                "(.Bag => <thread> <id> N %Int 7 </id> <k> $K </k> ... </thread>)",
                "(<thread> <k> _:Val ... </k> ... </thread> => .Bag)",
                "<thread> <k> (.K => $KItem) ... </k> ... </thread>",
            ]);
            own =
                format!("<thread> {own} ... </thread> {}", self.fill(other, |this, sort| this.term(sort, 2)));
        }
        let (condition, priority) = (self.condition(), self.pick(&[40, 50, 50, 50, 50, 50, 60]));
        format!(
            "rule {own} {shared} <n> N => N -Int 1 </n> requires N >Int 0 andBool {condition} [priority({priority})]\n"
        )
    }
}
