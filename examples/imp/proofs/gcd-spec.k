// Repeated subtraction finds the greatest common divisor.

requires "gcd.k"

module GCD-SPEC
  imports GCD

  claim [loop]:
    <k> while (!(a == b)) { if (a < b) { b = b - a; } else { a = a - b; } } => .K ... </k>
    <vars> a |-> (A:Int => gcd(A, B)) b |-> (B:Int => gcd(A, B)) </vars>
    requires A >Int 0 andBool B >Int 0
    [circularity]
endmodule
