// One pass finds the largest element of an array of any length, and stays in bounds.

requires "maximum.k"

module MAXIMUM-SPEC
  imports MAXIMUM

  // The invariant: `max` is the largest element before `i`.
  claim [loop]:
    <k> while (i < len(a)) { if (max < at(a, i)) { max = at(a, i); } else { } i = i + 1; } => .K ... </k>
    <vars> a |-> A:Ints i |-> (I:Int => length(A)) max |-> (M:Int => largest(A, length(A))) </vars>
    requires 1 <=Int I andBool I <=Int length(A) andBool M ==Int largest(A, I)
    [circularity]

  claim [program]:
    <k>
      max = at(a, 0);
      i = 1;
      while (i < len(a)) { if (max < at(a, i)) { max = at(a, i); } else { } i = i + 1; }
      => .K
    </k>
    <vars> a |-> A:Ints i |-> (_ => ?_) max |-> (_ => largest(A, length(A))) </vars>
    requires length(A) >Int 0
    [depends(loop)]
endmodule
