// The loop stops one round early, so the sum lacks its last term.

requires "../imp.md"

module SUM-FALSE-SPEC
  imports IMP
  syntax Id ::= "n" [token] | "sum" [token]

  claim [loop]:
    <k> while (1 < n) { sum = sum + n; n = n - 1; } => .K ... </k>
    <vars> n |-> (N:Int => ?_) sum |-> (S:Int => S +Int N *Int (N +Int 1) /Int 2) </vars>
    requires N >=Int 0
    [circularity]
endmodule
