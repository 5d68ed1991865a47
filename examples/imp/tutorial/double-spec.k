requires "../imp.md"

module DOUBLE-SPEC
  imports IMP
  syntax Id ::= "n" [token] | "x" [token]

  claim [from-zero]:
    <k> x = 0; while (0 < n) { x = x + 2; n = n - 1; } => .K </k>
    <vars> n |-> (N:Int => 0) x |-> (_ => 2 *Int N) </vars>
    requires N >=Int 0

  claim [loop]:
    <k> while (0 < n) { x = x + 2; n = n - 1; } => .K ... </k>
    <vars> n |-> (N:Int => 0) x |-> (X:Int => X +Int 2 *Int N) </vars>
    requires N >=Int 0
    [circularity]
endmodule
