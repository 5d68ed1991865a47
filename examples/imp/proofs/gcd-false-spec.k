// The loop ends as soon as `a` is no longer the larger.

requires "gcd.k"

module GCD-FALSE-SPEC
  imports GCD

  claim [loop]:
    <k> while (b < a) { a = a - b; } => .K ... </k>
    <vars> a |-> (A:Int => gcd(A, B)) b |-> B:Int </vars>
    requires A >Int 0 andBool B >Int 0
    [circularity]
endmodule
