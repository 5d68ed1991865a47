//! Specifications, from their text to their claims and lemmas.

use itertools::Itertools;
use kcore::{Claim, ClaimId, ClaimKind, Logic, Rule, RuleKind, SourceFile, Term, print};

use crate::{Compilation, Compiled, Io, Options, compile_open, compile_spec};

const DEFINITION: &str = r#"
module TOY
  imports DOMAINS
  configuration <k> $PGM:Command </k> <n> $N:Int </n>
  syntax Command ::= "a" | "b" | "c" | "any" | "toss" | "halt" | set(Id, Int)
  syntax Int ::= f(Int) [function, total, no-evaluators, smtlib(f), injective] | "peek" [function]
  rule [[ peek => N ]] <n> N </n>
  rule [any]: <k> any => .K </k> <n> _ => ?X </n> ensures ?X >Int 0
  rule [toss]: <k> toss => a #Or (b #And { N #Equals 1 }) </k> <n> N </n>
  rule [halt]: halt => #Bottom
endmodule"#;

fn compile_on(definition: &str, body: &str) -> Compilation {
    let folder = tempfile::tempdir().unwrap();
    let [toy, spec] = ["toy.k", "spec.k"].map(|name| folder.path().join(name));
    std::fs::write(&toy, definition).unwrap();
    std::fs::write(&spec, format!("requires \"toy.k\" module SPEC imports TOY\n{body}\nendmodule")).unwrap();
    compile_spec(&spec, &toy, &Options::default(), None)
}

fn accepted(compilation: Compilation) -> Compiled {
    compilation.compiled.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics))
}

fn load(body: &str) -> Compiled {
    accepted(compile_on(DEFINITION, body))
}

/// Without the brackets, sorts and cells that only get in the way.
fn tidy(text: String) -> String {
    let text = text.replace(" _generatedCounter:GeneratedCounterCell", "").replace(" ~> .K", "");
    text.replace("<generatedTop> ", "")
        .replace(" </generatedTop>", "")
        .replace(":Int", "")
        .replace("( ", "")
        .replace(" )", "")
}

/// The left side of the one claim in `body`, and then its targets.
fn sides(body: &str) -> Vec<String> {
    let Compiled { theory, claims, .. } = load(body);
    let claim = claims.values().exactly_one().unwrap();
    let show = |term: &Term, condition: &Option<Term>| {
        let terms = [term].into_iter().chain(condition);
        tidy(terms.map(|term| print::term(&theory.signature, term, &claim.variables)).join(" if "))
    };
    let targets = claim.targets.iter().map(|target| show(&target.right, &target.ensures));
    [show(&claim.left, &claim.requires)].into_iter().chain(targets).collect()
}

fn labelled<'c>(compiled: &'c Compiled, label: &str) -> Vec<&'c Rule> {
    compiled.theory.rules.values().filter(|rule| rule.label.as_deref() == Some(label)).collect()
}

fn written(compiled: &Compiled, label: &str) -> Vec<String> {
    let show = |rule: &Rule| {
        let terms = [&rule.left, &rule.right].into_iter().chain(&rule.ensures);
        tidy(terms.map(|term| print::term(&compiled.theory.signature, term, &rule.variables)).join(" | "))
    };
    labelled(compiled, label).into_iter().map(show).collect()
}

#[test]
fn a_cell_that_a_claim_leaves_out_is_unchanged() {
    assert_eq!(sides("claim a => b"), ["<k> a ~> _:K </k> _n:NCell", "<k> b ~> _:K </k> _n:NCell"]);
}

#[test]
fn constraints_join_the_conditions_of_their_side() {
    assert_eq!(
        sides("claim <k> a </k> <n> (N #And {true #Equals N >Int 0}) => ?M #And #Not({?M #Equals N}) </n>"),
        ["<k> a </k> <n> N </n> if N >Int 0", "<k> a </k> <n> ?M </n> if notBool ?M ==K N"]
    );
}

#[test]
fn each_alternative_is_a_target_with_its_own_existentials() {
    let text = "claim <k> a => b #Or #Bottom #Or c </k> <n> N => ?M </n> ensures ?M >Int N";
    assert_eq!(
        sides(text)[1..],
        ["<k> b </k> <n> ?M </n> if ?M >Int N", "<k> c </k> <n> ?M </n> if ?M >Int N"]
    );
    let claim = &load(text).claims[ClaimId(0)];
    let chosen = claim.targets.iter().flat_map(|target| target.right.variables());
    assert_eq!(claim.existentials, chosen.filter(|id| !claim.left.variables().contains(id)).collect_vec());
    assert!(claim.existentials.iter().all_unique());
    assert_eq!(sides("claim <k> a => #Bottom </k>").len(), 1);
}

#[test]
fn a_branch_of_a_choice_constrains_only_where_it_is_taken() {
    let targets = sides("claim <k> a => #if N >Int 0 #then b #else #Bottom #fi </k> <n> N </n>");
    assert_eq!(targets[1..], ["<k> b </k> <n> N </n> if N >Int 0"]);
}

#[test]
fn names_and_read_cells_are_written_out() {
    assert_eq!(
        sides("claim <k> a </k> <n> (f(X) #as Y) => Y +Int X </n>")[1],
        "<k> a </k> <n> f X +Int X </n>"
    );
    let Compiled { claims, .. } = load("claim <k> a </k> <n> N </n> requires peek >Int N");
    let Claim { left, requires, .. } = &claims[ClaimId(0)];
    let mut reads_left = false;
    requires.as_ref().unwrap().walk(&mut |term| reads_left |= term == left);
    assert!(reads_left);
}

#[test]
fn the_counter_may_change_if_a_step_draws_from_it() {
    let definition = DEFINITION.replace("=> ?X </n> ensures ?X >Int 0", "=> !_:Int </n>");
    let existentials = |body| accepted(compile_on(&definition, body)).claims[ClaimId(0)].existentials.len();
    assert_eq!(existentials("claim a => b"), 1);
    assert_eq!(existentials("claim <k> a => b </k> <generatedCounter> _ </generatedCounter>"), 0);
}

#[test]
fn an_existential_among_cells_is_one_for_each() {
    let definition = DEFINITION.replace("<n> $N:Int </n>", "<all> <n> $N:Int </n> <m> 0 </m> </all>");
    let Compiled { claims, .. } = accepted(compile_on(&definition, "claim <all> _ => ?_ </all>"));
    assert_eq!(claims[ClaimId(0)].existentials.len(), 2);
}

#[test]
fn claims_have_kinds_names_and_dependencies() {
    let Compiled { claims, .. } =
        load("claim [one]: a #Or b => c [one-path] claim f(1) => 2 [trusted] claim a => c [depends(one)]");
    let found = claims.values().map(|claim| (claim.name.as_str(), claim.kind, claim.trusted)).collect_vec();
    assert_eq!(
        found,
        [
            ("SPEC.one#1", ClaimKind::OnePath, false),
            ("SPEC.one#2", ClaimKind::OnePath, false),
            ("SPEC.#1", ClaimKind::Functional, true),
            ("SPEC.#2", ClaimKind::AllPath, false),
        ]
    );
    assert_eq!(claims[ClaimId(3)].depends, [ClaimId(0), ClaimId(1)]);
    assert!(claims[ClaimId(1)].answers_to("one") && !claims[ClaimId(2)].answers_to("one"));
}

#[test]
fn steps_lose_their_connectives() {
    let compiled = load("");
    assert_eq!(
        written(&compiled, "TOY.toss"),
        [
            "<k> toss </k> <n> N </n> | <k> a </k> <n> N </n>",
            "<k> toss </k> <n> N </n> | <k> b </k> <n> N </n> | N ==K 1"
        ]
    );
    assert!(written(&compiled, "TOY.halt")[0].ends_with("| false"));
    assert_eq!(labelled(&compiled, "TOY.any")[0].hints.existentials.len(), 1);
}

#[test]
fn a_replay_has_no_unknowns() {
    for rule in load("").theory.for_replay().rules.values() {
        let used = [&rule.right].into_iter().chain(&rule.requires).flat_map(Term::variables);
        assert!(used.into_iter().all(|id| rule.left.variables().contains(&id)) && rule.ensures.is_none());
    }
}

#[test]
fn lemmas_are_lowered_to_booleans() {
    let compiled = load(
        "rule [both]: { f(X) #Equals Y:Int } => { X #Equals Y } [simplification(40), comm, concrete(Y)]
         rule [defined]: #Ceil(f(@X)) => #Ceil(@X) #And #Top [simplification]
         rule [idle]: { true #Equals A andBool B } => { true #Equals A } #And { true #Equals B } [simplification]",
    );
    assert_eq!(written(&compiled, "SPEC.both"), ["f X ==K Y | X ==K Y", "Y ==K f X | X ==K Y"]);
    for rule in labelled(&compiled, "SPEC.both") {
        let concrete = rule.hints.concrete.iter().map(|&id| &rule.variables[id].name).join("");
        assert_eq!((rule.kind, rule.priority, concrete.as_str()), (RuleKind::Simplification, 40, "Y"));
    }
    let Term::Apply(root, _) = labelled(&compiled, "SPEC.defined")[0].left else { panic!() };
    assert_eq!(compiled.theory.signature.symbols[root].hints.logic, Some(Logic::Defined));
    assert!(labelled(&compiled, "SPEC.idle").is_empty());
}

#[test]
fn a_specification_may_add_functions_tokens_and_standard_modules() {
    let body = "imports BYTES syntax Id ::= \"x\" [token] syntax Int ::= width(Bytes) [function]
                rule width(B) => lengthBytes(B) claim <k> set(x, width(_)) => .K </k>";
    assert_eq!(load(body).claims.len(), 1);
}

#[test]
fn faults_are_refused() {
    for (body, message) in [
        ("rule a => b", "cannot add a rule"),
        ("rule f(1) => 2", "cannot add a rule"),
        ("syntax Command ::= \"d\"", "cannot declare a constructor"),
        ("syntax Command ::= Int", "cannot declare a subsort"),
        ("syntax Other", "cannot declare a sort"),
        ("configuration <more> 0 </more>", "cannot declare cells"),
        ("claim <n> _ => M </n>", "`M` has no value"),
        ("claim a => b [depends(missing)]", "no claim has the label `missing`"),
        ("claim [same]: a => b claim [same]: b => c", "two sentences have the label"),
        ("claim a => b [all-path, one-path]", "cannot be both"),
        ("claim a => #Not(b)", "does not support `#Not`"),
        ("claim a => #wEF(b)", "does not support `#wEF`"),
        ("claim a => #let X = b #in (X #And #Bottom)", "does not support `#And`"),
        ("rule f(_) => 1 #Or 2 [simplification]", "may hold together"),
        ("rule f(X) => X [simplification, concrete(Y)]", "no variable `Y`"),
        ("rule X -Int 0 => X [simplification, comm]", "commutative operator"),
    ] {
        let Compilation { diagnostics, compiled, .. } = compile_on(DEFINITION, body);
        let is_reported =
            diagnostics.iter().any(|error| error.message.contains(message) && !error.labels.is_empty());
        assert!(compiled.is_none() && is_reported, "{body}: {diagnostics:?}");
    }
}

#[test]
fn a_fingerprint_follows_only_what_its_claim_depends_on() {
    let base = "claim [lemma]: b => c claim [main]: <n> N => #let M = N #in M +Int 1 </n> [depends(lemma)]";
    let on = |definition: &str, body: &str| {
        let claims = accepted(compile_on(definition, body)).claims;
        claims.values().find(|claim| claim.answers_to("main")).unwrap().fingerprint
    };
    let original = on(DEFINITION, base);
    let unrelated = "claim <n> N => #let M = N #in M </n> requires isId(N) // a comment\n";
    assert_eq!(on(&format!("// moved\n{DEFINITION}"), &format!("{unrelated}{base}")), original);
    for changed in [
        base.replace("+Int 1", "+Int 2"),
        base.replace("+Int 1", "-Int 1"),
        base.replace("b => c", "b => a"),
        base.replace("b => c", "b => c [trusted]"),
        format!("{base} rule f(0) => 0 [simplification]"),
    ] {
        assert_ne!(on(DEFINITION, &changed), original, "{changed}");
    }
    assert_ne!(on(&DEFINITION.replace(">Int 0", ">Int 1"), base), original);
}

#[test]
fn input_may_be_symbolic() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("toy.k");
    std::fs::write(&path, DEFINITION).unwrap();
    let start = |program: &str, number: &str| {
        let source = |text: &str| SourceFile { name: "input".into(), text: text.into() };
        let given = [("PGM", source(program)), ("N", source(number))];
        let Compiled { theory, start, .. } =
            compile_open(&path, &Options::default(), None, &given, Io::Real).compiled?;
        let start = start?;
        let terms = [&start.term].into_iter().chain(&start.requires);
        let text = terms.map(|term| print::term(&theory.signature, term, &start.variables)).join(" if ");
        Some((tidy(text), start.term.variables().len()))
    };
    assert_eq!(
        start("set(x, X) requires X >Int 0", "X:Int"),
        Some(("#initialize set x , X , X if X >Int 0".into(), 1))
    );
    assert_eq!(start("set(x, 1)", "N"), Some(("#initialize set x , 1 , N".into(), 1)));
    assert_eq!(start("a", "_:Bool"), None);
}
