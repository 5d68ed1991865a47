// The sum of the numbers up to n is n(n + 1)/2.

requires "../imp.md"

module SUM-SPEC
  imports IMP
  syntax Id ::= "n" [token] | "sum" [token]

  // The invariant: from any round, the loop adds the rest of the sum.
  claim [loop]:
    <k> while (0 < n) { sum = sum + n; n = n - 1; } => .K ... </k>
    <vars> n |-> (N:Int => 0) sum |-> (S:Int => S +Int N *Int (N +Int 1) /Int 2) </vars>
    requires N >=Int 0
    [circularity]

  claim [program]:
    <k> sum = 0; while (0 < n) { sum = sum + n; n = n - 1; } => .K </k>
    <vars> n |-> (N:Int => 0) sum |-> (_ => N *Int (N +Int 1) /Int 2) </vars>
    requires N >=Int 0
    [depends(loop)]
endmodule
