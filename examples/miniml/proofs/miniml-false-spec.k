// A continuation is no ordinary function: the multiplication that waits for it never happens.

requires "../miniml.md"

module MINIML-FALSE-SPEC
  imports MINIML
  syntax Id ::= "k" [token] | "n" [token] | "sum" [token]

  claim [escape]:
    <k> (A:Int + callcc (fun k -> k B:Int * C:Int)) @ .Map => A +Int B *Int C </k>

  // This sum stops before its last term.
  claim [recursion]:
    <k> apply(recursive(sum, n, if n <= 1 then 0 else n + sum (n - 1), _Env), N:Int) => N *Int (N +Int 1) /Int 2 ... </k>
    requires N >=Int 0
    [circularity]
endmodule
