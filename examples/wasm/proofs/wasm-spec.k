// Claims about functions of WebAssembly, for all of their arguments. Those on text cover its validation and assembly too.

requires "../wasm.md"

module WASM-SPEC
  imports WASM

  // This finds the midpoint of two unsigned words, even where their sum overflows.
  claim [midpoint]:
    <k> instantiate((func .Exports (param i32 i32) (result i32) .Locals
          local.get 0  local.get 1  local.get 0  i32.sub  i32.const 1  i32.shr_u  i32.add))
        ~> enter(0) => .K
    </k>
    <stack> High:I32 : Low:I32 : S => ?Middle:I32 : S </stack> <calls> 0 </calls>
    <instance> _ => ?_ </instance> <assembler> <agenda> .Map </agenda> (_ => ?_) </assembler>
    requires Low <=uMInt High
    ensures unsigned(?Middle) ==Int (unsigned(Low) +Int unsigned(High)) /Int 2

  // A word that is stored in bounds, in any memory, is loaded back as it was.
  claim [store-load]:
    <k> constant(Address) ~> constant(V) ~> storeWord(8, 0) ~> constant(Address) ~> loadWord(i64, 8, Signed, 0)
        => .K
    ...</k>
    <stack> S => V:I64 : S </stack> <memory> Memory => ?_ </memory>
    requires within(Memory, unsigned(Address:I32), 8)

  // The invariant of the loop below, on the code that it is assembled to.
  claim [loop]:
    <k> repeat(getLocal(0) ; numeric(i32, eqz) ; either(leave(1), skip) ;
               getLocal(2) ; getLocal(1) ; numeric(i32, add) ; setLocal(2) ;
               getLocal(0) ; constant(1p32) ; numeric(i32, sub) ; setLocal(0) ; leave(0) ; done)
        ~> done ~> label(skip) => .K
    ...</k>
    <locals> 0 |-> (N:I32 => 0p32) 1 |-> X:I32 2 |-> (Sum:I32 => Sum +MInt N *MInt X) </locals>
    [circularity]

  // Adding X up N times multiplies the two, however often the sum wraps around.
  claim [multiply]:
    <k> instantiate((func .Exports (param i32 i32) (result i32) (local i32)
          block .Params .Results loop .Params .Results
            local.get 0  i32.eqz  br_if 1
            local.get 2  local.get 1  i32.add  local.set 2
            local.get 0  i32.const 1  i32.sub  local.set 0  br 0
          end end
          local.get 2))
        ~> enter(0) => .K
    </k>
    <stack> X:I32 : N:I32 : S => N *MInt X : S </stack> <calls> 0 </calls>
    <instance> _ => ?_ </instance> <assembler> <agenda> .Map </agenda> (_ => ?_) </assembler>
    [depends(loop)]
endmodule
