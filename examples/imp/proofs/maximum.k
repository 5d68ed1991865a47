// What the largest element of an array is.

requires "../arrays.k"

module MAXIMUM
  imports ARRAYS
  syntax Id ::= "a" [token] | "i" [token] | "max" [token]

  // The largest of the first N elements.
  syntax Int ::= largest(Ints, Int) [function, total]
  rule largest(A, N) => element(A, 0)                                      requires N <=Int 1
  rule largest(A, N) => maxInt(largest(A, N -Int 1), element(A, N -Int 1)) requires N >Int 1
endmodule
