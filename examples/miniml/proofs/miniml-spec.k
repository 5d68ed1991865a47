// Claims about programs of Mini-ML, for all integers and in any environment.

requires "../miniml.md"

module MINIML-SPEC
  imports MINIML
  syntax Id ::= "k" [token] | "n" [token] | "sum" [token]

  // Resuming a continuation abandons the work around it, whatever expression E that work was to evaluate.
  claim [escape]:
    <k> (A:Int + callcc (fun k -> k B:Int * _E:Exp)) @ _Env => A +Int B ... </k>

  // The claim serves as its own induction hypothesis at the recursive call.
  claim [recursion]:
    <k> apply(recursive(sum, n, if n == 0 then 0 else n + sum (n - 1), _Env), N:Int) => N *Int (N +Int 1) /Int 2 ... </k>
    requires N >=Int 0
    [circularity]

  claim [program]:
    <k> (let rec sum n = if n == 0 then 0 else n + sum (n - 1) in sum N:Int) @ .Map => N *Int (N +Int 1) /Int 2 </k>
    requires N >=Int 0
    [depends(recursion)]
endmodule
