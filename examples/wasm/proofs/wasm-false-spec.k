// Each of these is wrong for some arguments.

requires "../wasm.md"

module WASM-FALSE-SPEC
  imports WASM

  // The sum overflows before it is halved.
  claim [midpoint]:
    <k> instantiate((func .Exports (param i32 i32) (result i32) .Locals
          local.get 0  local.get 1  i32.add  i32.const 1  i32.shr_u))
        ~> enter(0) => .K
    </k>
    <stack> High:I32 : Low:I32 : S => ?Middle:I32 : S </stack> <calls> 0 </calls>
    <instance> _ => ?_ </instance> <assembler> <agenda> .Map </agenda> (_ => ?_) </assembler>
    requires Low <=uMInt High
    ensures unsigned(?Middle) ==Int (unsigned(Low) +Int unsigned(High)) /Int 2

  // Only half of the word is stored.
  claim [store-load]:
    <k> constant(Address) ~> constant(V) ~> storeWord(4, 0) ~> constant(Address) ~> loadWord(i64, 8, Signed, 0)
        => .K
    ...</k>
    <stack> S => V:I64 : S </stack> <memory> Memory => ?_ </memory>
    requires within(Memory, unsigned(Address:I32), 8)

  // The sum need not start at zero.
  claim [loop]:
    <k> repeat(getLocal(0) ; numeric(i32, eqz) ; either(leave(1), skip) ;
               getLocal(2) ; getLocal(1) ; numeric(i32, add) ; setLocal(2) ;
               getLocal(0) ; constant(1p32) ; numeric(i32, sub) ; setLocal(0) ; leave(0) ; done)
        ~> done ~> label(skip) => .K
    ...</k>
    <locals> 0 |-> (N:I32 => 0p32) 1 |-> X:I32 2 |-> (_Sum:I32 => N *MInt X) </locals>
    [circularity]
endmodule
