requires "calls.k"

module CALLS-SPEC
  imports CALLS

  claim [missing-case]:  <k> apply("half", N:Int) => kept </k> requires 0 <=Int N andBool N <=Int 2
  claim [inside]:        <k> apply("harmonic", _:Int) => kept </k>
  claim [inside-total]:  <k> apply("halved", N:Int) => kept </k> requires N <=Int 2
  claim [structural]:    <k> apply("leaves", _:Tree) => kept </k>
  claim [counting-down]: <k> apply("down", _:Int) => kept </k>
  claim [counting-up]:   <k> apply("up", _:Int) => kept </k>
  claim [mutual]:        <k> apply("even", _:Int) => kept </k>
  claim [merged]:        <k> check(sign(A) +Int sign(B) +Int sign(C) <=Int 3) => ok </k>
  claim [merged-false]:  <k> check(sign(A) +Int sign(B) >Int -2) => ok </k>
endmodule
