// The loop never looks at the last element.

requires "maximum.k"

module MAXIMUM-FALSE-SPEC
  imports MAXIMUM

  claim [loop]:
    <k> while (i + 1 < len(a)) { if (max < at(a, i)) { max = at(a, i); } else { } i = i + 1; } => .K ... </k>
    <vars> a |-> A:Ints i |-> (I:Int => ?_) max |-> (M:Int => largest(A, length(A))) </vars>
    requires 1 <=Int I andBool I <=Int length(A) andBool M ==Int largest(A, I)
    [circularity]
endmodule
