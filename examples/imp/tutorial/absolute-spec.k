requires "../imp.md"

module ABSOLUTE-SPEC
  imports IMP
  syntax Id ::= "x" [token]

  claim [never-negative]:
    <k> if (x < 0) { x = - x; } else { } => .K </k>
    <vars> x |-> (_:Int => ?Y:Int) </vars>
    ensures ?Y >=Int 0

  claim [positive]:
    <k> if (x < 0) { x = - x; } else { } => .K </k>
    <vars> x |-> (X:Int => ?Y:Int) </vars>
    requires X <Int 100
    ensures ?Y >Int 0
endmodule
