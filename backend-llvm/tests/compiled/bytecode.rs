//! A bytecode machine gets handlers, which speculate. On generated programs they end where general code does, one
//! counted step at a time, and free all that they allocate.

use kcore::builtin::World;
use kcore::{Value, print};
use kite_llvm::{Interpreter, Specialising};

/// Its opcodes overflow small integers, run off both ends of the memory, go deep into the stack, move the stack
/// aside and bring it back, and share the memory while they change it.
const MACHINE: &str = r#"module TEST
  imports BOOL imports BYTES imports INT imports K-EQUAL imports MAP imports MINT
  syntax MInt{160}
  syntax Word = MInt{160}
  syntax Stack ::= "nil" | Word ":" Stack
  syntax Mode ::= "calm" | "brisk" | "wild"
  configuration <k> run </k> <code> $CODE:Bytes </code> <pc> 0 </pc> <fuel> 3000 </fuel> <mode> calm </mode>
    <stack> nil </stack> <aside> nil </aside> <sum> 1 </sum> <table> .Map </table>
    <memory> padRightBytes(.Bytes, 70, 7) </memory> <copy> .Bytes </copy>

  syntax Op ::= push(Int) | dup(Int) | swap(Int) | "add" | "divide" | "load" | "store" | "poke" | "jump" | "grow"
              | "exchange" | "share" | "note" | "shift" | "drop" | "skip" | decode(Int) [function]
  rule decode(0) => add     rule decode(1) => divide  rule decode(2) => load      rule decode(3) => store
  rule decode(4) => jump    rule decode(5) => grow    rule decode(6) => exchange  rule decode(7) => share
  rule decode(8) => note    rule decode(9) => shift   rule decode(10) => drop     rule decode(11) => poke
  rule decode(B) => push(B -Int 11) requires 12 <=Int B andBool B <Int 34
  rule decode(B) => dup(B -Int 34) requires 34 <=Int B andBool B <Int 64
  rule decode(B) => swap(B -Int 64) requires 64 <=Int B andBool B <Int 94
  rule decode(_) => skip [owise]

  syntax Int ::= price(Mode, Op) [function]
  rule price(calm, _) => 1  rule price(wild, dup(N)) => 1 +Int N /Int 8  rule price(_, _) => 2 [owise]

  syntax KItem ::= "run" | pay(Op)
  rule <k> (.K => pay(decode(C[P]))) ~> run ... </k> <code> C </code> <pc> P => P +Int 1 </pc>
    requires P <Int lengthBytes(C)
  rule <k> run ... </k> <code> C </code> <pc> P => 0 </pc> requires P >=Int lengthBytes(C)
  rule <k> pay(Op) => Op ... </k> <mode> M </mode> <fuel> F => F -Int price(M, Op) </fuel> requires F >Int 0

  syntax Word ::= at(Stack, Int) [function]
  rule at(X : _, 0) => X  rule at(_ : S, N) => at(S, N -Int 1) requires N >Int 0  rule at(nil, _) => 9p160
  syntax Stack ::= put(Stack, Int, Word) [function]
  rule put(_ : S, 0, Y) => Y : S  rule put(X : S, N, Y) => X : put(S, N -Int 1, Y) requires N >Int 0
  rule put(nil, _, _) => nil
  syntax Bytes ::= part(Bytes, Int, Int) [function]
  rule part(B, I, N) => substrBytes(B, I, I +Int N) requires I +Int N <=Int lengthBytes(B)
  rule part(_, _, _) => b"\x01\x02" [owise]

  rule <k> push(N) => .K ... </k> <code> C </code> <pc> P => P +Int N </pc>
       <stack> S => Bytes2MInt(part(C, P, N)) : S </stack>
  rule <k> dup(N) => .K ... </k> <stack> S => at(S, N) : S </stack>
  rule <k> swap(N) => .K ... </k> <stack> X : S => at(S, N) : put(S, N, X) </stack>
  rule <k> add => .K ... </k> <stack> X : Y : S => X +MInt Y : S </stack>
  rule <k> divide => .K ... </k> <stack> X : Y : S => X /sMInt Y : S </stack> requires Y =/=MInt 0p160
  rule <k> drop => .K ... </k> <stack> _ : S => S </stack>
  rule <k> load => .K ... </k> <memory> M </memory>
       <stack> X : S => Bytes2MInt(part(M, MInt2Unsigned(X), 20)) : S </stack>
  rule <k> store => .K ... </k> <stack> X : Y : S => S </stack>
       <memory> M => replaceAtBytes(M, MInt2Unsigned(X) %Int 51, MInt2Bytes(Y)) </memory>
       <sum> N => N +Int MInt2Unsigned(X) </sum>
  rule <k> poke => .K ... </k> <stack> X : _ </stack> <sum> N </sum>
       <memory> M => M[N %Int 70 <- MInt2Unsigned(X &MInt 255p160)] </memory>
  rule <k> jump => .K ... </k> <stack> X : S => S </stack> <code> C </code>
       <pc> _ => MInt2Unsigned(X) %Int lengthBytes(C) </pc>
  rule <k> grow => .K ... </k> <sum> N => #if N <Int 1 <<Int 80 #then N *Int 1000003 #else 1 #fi </sum>
  rule <k> exchange => .K ... </k> <stack> S => T </stack> <aside> T => S </aside>
  rule <k> share => .K ... </k> <memory> M </memory> <copy> _ => M </copy>
  rule <k> note => .K ... </k> <stack> X : _ </stack> <table> T => T[X <- F] </table> <fuel> F </fuel>
  rule <k> shift => .K ... </k> <mode> M => #if M ==K calm #then brisk #else wild #fi </mode>
  rule <k> _:Op => .K ... </k> [owise]
endmodule"#;

fn run(interpreter: &Interpreter, code: &[u8], depth: Option<u64>) -> Value {
    let mut machine = interpreter.start(vec![Value::bytes(code)], World::sealed()).unwrap();
    machine.run(depth).unwrap();
    machine.configuration().unwrap()
}

fn agrees_with_single_steps(fused: &Interpreter, seeds: std::ops::Range<u64>) {
    let counted = crate::interpreter(MACHINE);
    for seed in seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let byte = |random: &mut fastrand::Rng| {
            let below = [12, 14, 40, 100][random.usize(..4)];
            random.u8(..below)
        };
        let code: Vec<u8> = (0..random.usize(1..300)).map(|_| byte(&mut random)).collect();
        let expected = run(&counted, &code, Some(u64::MAX));
        let actual = run(fused, &code, None);
        let show = |value| print::brief(&fused.theory().signature, value);
        assert!(actual == expected, "seed {seed}: {} for {}", show(&actual), show(&expected));
        drop(run(fused, &code, None));
        let free = crate::free_cells();
        drop(run(fused, &code, None));
        assert!(crate::free_cells() == free, "seed {seed} leaks");
    }
}

#[test]
fn handlers_agree_with_single_steps() {
    let fused = crate::interpreter(MACHINE);
    let ir = kite_llvm::emit(fused.theory(), kite_llvm::Stage::Ir).unwrap();
    assert!(ir.matches("\n    decode ").count() > 200, "the machine has no handlers");
    fused.always_optimise();
    fused.specialise(Specialising::Never);
    agrees_with_single_steps(&fused, 0..300);
}

#[test]
fn specialised_code_agrees_with_single_steps() {
    let specialising = crate::interpreter(MACHINE);
    specialising.specialise(Specialising::Always);
    agrees_with_single_steps(&specialising, crate::seeds(0..12));
    assert!(specialising.specialised_bytes() > 0);
}
