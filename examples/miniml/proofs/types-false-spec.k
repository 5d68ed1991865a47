// A parameter has only one type, even if the argument is the identity.

requires "../types.md"

module TYPES-FALSE-SPEC
  imports TYPES

  claim [polymorphism]:
    <k> infer((fun F:Id -> (F _:Int, F _:Bool)) (fun X:Id -> X)) => int ** bool </k>
    <solved> .Map => ?_ </solved>
endmodule
