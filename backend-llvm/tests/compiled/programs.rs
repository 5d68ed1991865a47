//! Code that is specialised to a generated program ends where general code does, one counted step at a time, and frees
//! all that it allocates. The program is a term in `<k>`, or a list or a map of instructions.

use fastrand::Rng;
use kcore::builtin::World;
use kcore::value::{List, Map};
use kcore::{SymbolId, Value, print};
use kite_llvm::{Interpreter, Specialising};

/// Its programs overflow small integers, get stuck, leave blocks, capture their continuation, share their variables
/// and their memory, and read and write integers of every length in it. Each loop pays from `<fuel>`.
const TREES: &str = r#"module TEST
  imports BOOL imports BYTES imports INT imports K-EQUAL imports MAP
  syntax Val ::= Int | Bool | saved(K, Map)
  syntax KResult ::= Val
  syntax Exp ::= Val | get(Int) [symbol(get)] | fetch(Exp) [symbol(fetch), strict]
    | set(Int, Exp) [symbol(set), strict(2)] | put(Exp, Exp) [symbol(put), seqstrict]
    | add(Exp, Exp) [symbol(add), seqstrict] | mul(Exp, Exp) [symbol(mul), seqstrict] | div(Exp, Exp) [symbol(div), seqstrict]
    | less(Exp, Exp) [symbol(less), seqstrict] | both(Exp, Exp) [symbol(both), strict(1)]
    | pick(Exp, Exp, Exp) [symbol(pick), strict(1)] | again(Exp) [symbol(again)] | block(Exp) [symbol(block)]
    | leave(Int) [symbol(leave)] | local(Exp) [symbol(local)] | mark(Int) [symbol(mark)] | back(Exp) [symbol(back), strict]
    | peek(Int, Exp) [symbol(peek), strict(2)] | poke(Int, Exp) [symbol(poke), strict(2)] | share(Int) [symbol(share)]
  syntax KItem ::= label(Int) | restore(Map)
  configuration <k> $PGM:Exp </k> <vars> 0 |-> 1 1 |-> 2 2 |-> 3 3 |-> 4 </vars> <fuel> 200 </fuel> <count> 0 </count>
    <memory> padRightBytes(.Bytes, 24, 200) </memory> <copy> .Bytes </copy>

  rule <k> get(X) => V ... </k> <vars> ... X |-> V ... </vars>
  rule <k> get(_) => 7 ... </k> [owise]
  rule <k> fetch(I:Int) => M[I modInt 12] orDefault 5 ... </k> <vars> M </vars>
  rule <k> set(X, V:Val) => V ... </k> <vars> M => M[X <- V] </vars> <count> N => N +Int 3 </count>
  rule <k> put(I:Int, V:Val) => V ... </k> <vars> M => M[I modInt 12 <- V] </vars>
  rule add(A:Int, B:Int) => A +Int B
  rule mul(A:Int, B:Int) => (A *Int B) %Int (1 <<Int 100)
  rule div(A:Int, B:Int) => A /Int B requires B =/=Int 0
  rule less(A:Int, B:Int) => A <Int B
  rule add(_:Val, _:Val) => 1 [owise]
  rule mul(_:Val, _:Val) => 2 [owise]
  rule both(_:Val, E) => E
  rule pick(C:Val, A, _) => A requires C ==K true
  rule pick(C:Val, _, B) => B requires C =/=K true
  rule <k> again(E) => both(E, again(E)) ... </k> <fuel> F => F -Int 1 </fuel> requires F >Int 0
  rule <k> again(_) => N ... </k> <fuel> F </fuel> <count> N </count> requires F <=Int 0
  rule <k> block(E) => E ~> label(N) ... </k> <count> N => N -Int 1 </count>
  rule _:Val ~> (label(_) => .K)
  rule leave(0) ~> label(N) => N
  rule leave(D) ~> label(_) => leave(D -Int 1) requires D >Int 0
  rule leave(_) ~> (_:KItem => .K) [owise]
  rule <k> local(E) => E ~> restore(M) ... </k> <vars> M </vars>
  rule <k> _:Val ~> (restore(M) => .K) ... </k> <vars> _ => M </vars>
  rule <k> (mark(X) => 0) ~> K </k> <vars> M => M[X <- saved(K, M)] </vars> <fuel> F => F -Int 30 </fuel> requires F >Int 0
  rule mark(X) => X [owise]
  rule <k> back(saved(K, M)) ~> _ => F ~> K </k> <vars> _ => M </vars> <fuel> F => F -Int 20 </fuel> requires F >Int 0
  rule back(V:Val) => V [owise]
  rule <k> peek(N, I:Int) => #if N %Int 2 ==Int 0
        #then Bytes2Int(substrBytes(B, I modInt 15, (I modInt 15) +Int N), LE, Signed)
        #else Bytes2Int(substrBytes(B, 3, 4 +Int N), BE, Unsigned) #fi ... </k> <memory> B </memory>
  rule <k> poke(N, I:Int) => I ... </k>
    <memory> B => replaceAtBytes(B, I modInt 15, Int2Bytes(N, I, #if N %Int 3 ==Int 0 #then BE #else LE #fi)) </memory>
  rule <k> share(N) => N ... </k> <memory> B </memory> <copy> _ => B </copy>
endmodule"#;

/// `FETCH` stands for the code cell and the rule that reads it.
const INSTRUCTIONS: &str = r#"module TEST
  imports BOOL imports INT imports LIST imports MAP
  syntax Op ::= push(Int) [symbol(push)] | load(Int) [symbol(load)] | store(Int) [symbol(store)] | jump(Int) [symbol(jump)]
              | branch(Int) [symbol(branch)] | times(Int) [symbol(times)] | return(Int) [symbol(return)]
  syntax Stack ::= "nil" | Int ":" Stack
  configuration <k> .K </k> <pc> 0 </pc> <fuel> 500 </fuel> <stack> nil </stack> <cells> .Map </cells> FETCH
  rule <k> push(N) => .K </k> <stack> S => N : S </stack>
  rule <k> load(X) => .K </k> <stack> S => {M[X] orDefault 3}:>Int : S </stack> <cells> M </cells>
  rule <k> store(X) => .K </k> <stack> N : S => S </stack> <cells> M => M[X <- N] </cells>
  rule <k> jump(P) => .K </k> <pc> _ => P </pc>
  rule <k> branch(P) => jump(P) </k> <stack> N : S => S </stack> requires N %Int 2 ==Int 0
  rule <k> times(C) => .K </k> <stack> A : B : S => (A *Int B +Int C) %Int (1 <<Int 90) : S </stack>
  rule <k> return(Size) => .K </k> <stack> N : S => S </stack> <pc> _ => N modInt (Size +Int 1) </pc>
  rule <k> _:Op => .K </k> [owise]
endmodule"#;

const FROM_LIST: &str = "<code> $PGM:List </code>
  rule <k> .K => {C[P]}:>Op </k> <code> C </code> <pc> P => P +Int 1 </pc> <fuel> F => F -Int 1 </fuel>
    requires P <Int size(C) andBool F >Int 0";
const FROM_MAP: &str = "<code> $PGM:Map </code>
  rule <k> .K => I </k> <code> ... P |-> I:Op ... </code> <pc> P => P +Int 1 </pc> <fuel> F => F -Int 1 </fuel>
    requires F >Int 0";

struct Generator<'i> {
    interpreter: &'i Interpreter,
    random: Rng,
}

impl Generator<'_> {
    fn node(&self, name: &str, fields: Vec<Value>) -> Value {
        Value::node(self.interpreter.theory().signature.find_symbol(name).unwrap(), fields)
    }

    fn below(&mut self, limit: i64) -> Value {
        self.random.i64(0..limit).into()
    }

    fn number(&mut self) -> Value {
        let numbers = [0, 1, 2, 5, -3, 1 << 31, (1 << 62) - 1, i64::MIN, 0x1234_5678_9abc_def1];
        numbers[self.random.usize(..numbers.len())].into()
    }

    fn term(&mut self, depth: usize) -> Value {
        let forms =
            ["set nE", "set nE", "add EE", "add EE", "mul EE", "both EE", "both EE", "both EE", "pick CEE"];
        let rare =
            ["div EE", "put EE", "fetch E", "again E", "again E", "block E", "block E", "local E", "back E"];
        let bytes = ["peek lE", "poke lE"];
        let form = match (depth, self.random.usize(..24)) {
            (0, ..8) => return self.number(),
            (0, choice) => {
                ["get n", "get n", "get n", "get n", "get n", "mark n", "share n", "leave d"][choice % 8]
            }
            (_, choice) => [&forms[..], &rare, &bytes, &forms].concat()[choice],
        };
        let (name, fields) = form.split_once(' ').unwrap();
        let field = |kind| match kind {
            'E' => {
                let depth = self.random.usize(depth / 2..depth);
                self.term(depth)
            }
            'C' => {
                let fields = vec![self.term(0), self.term(depth - 1)];
                self.node("less", fields)
            }
            'n' => self.below(11),
            'l' => self.below(10),
            _ => self.below(2),
        };
        let fields = fields.chars().map(field).collect();
        self.node(name, fields)
    }

    fn instructions(&mut self) -> Vec<Value> {
        let size = self.random.i64(2..40);
        let instruction = |_| {
            let names =
                ["push", "push", "load", "load", "store", "jump", "branch", "times", "times", "return"];
            let (name, operand) = match names[self.random.usize(..names.len())] {
                name @ ("push" | "times") => (name, self.number()),
                name @ ("load" | "store") => (name, self.below(10)),
                name => (name, self.below(size)),
            };
            self.node(name, vec![operand])
        };
        (0..size).map(instruction).collect()
    }
}

fn agree(source: &str, seeds: std::ops::Range<u64>, generate: impl Fn(&mut Generator) -> Value) {
    let (counted, specialising) = (crate::interpreter(source), crate::interpreter(source));
    specialising.specialise(Specialising::Always);
    let mut specialised = 0;
    for seed in seeds.clone() {
        let program = generate(&mut Generator { interpreter: &counted, random: Rng::with_seed(seed) });
        // Half the programs are immortal, and the others have their references counted.
        let program = if seed.is_multiple_of(2) { program.freeze() } else { program };
        let run = |interpreter: &Interpreter, depth| {
            let mut machine = interpreter.start(vec![program.clone()], World::sealed()).unwrap();
            machine.run(depth).and_then(|_| machine.configuration()).ok()
        };
        let before = specialising.specialised_bytes();
        let (expected, actual) = (run(&counted, Some(u64::MAX)), run(&specialising, None));
        let show = |value: &Option<Value>| {
            value.as_ref().map(|value| print::brief(&counted.theory().signature, value))
        };
        assert!(actual == expected, "seed {seed}: {:?} for {:?}", show(&actual), show(&expected));
        specialised += usize::from(specialising.specialised_bytes() > before);
        (0..2).for_each(|_| drop(run(&specialising, None)));
        let (free, bytes) = (crate::free_cells(), specialising.specialised_bytes());
        let is_settled = run(&specialising, None).is_some() && specialising.specialised_bytes() == bytes;
        assert!(!is_settled || crate::free_cells() == free, "seed {seed} leaks");
    }
    assert!(2 * specialised > seeds.count(), "only {specialised} programs were specialised");
}

#[test]
fn terms_agree_with_single_steps() {
    agree(TREES, crate::seeds(0..24), |generator| {
        let body = generator.term(5);
        generator.node("again", vec![generator.node("block", vec![generator.node("block", vec![body])])])
    });
}

#[test]
fn a_list_of_instructions_agrees_with_single_steps() {
    agree(&INSTRUCTIONS.replace("FETCH", FROM_LIST), crate::seeds(0..16), |generator| {
        List::from_items(SymbolId::LIST, generator.instructions()).into()
    });
}

#[test]
fn a_map_of_instructions_agrees_with_single_steps() {
    agree(&INSTRUCTIONS.replace("FETCH", FROM_MAP), crate::seeds(0..16), |generator| {
        Map::from_items(SymbolId::MAP, (0..).map(|at: i64| at.into()).zip(generator.instructions())).into()
    });
}
