// What the reverse of a list is.

requires "../arrays.k"

module REVERSE
  imports ARRAYS
  syntax Id ::= "from" [token] | "to" [token]

  syntax Ints ::= append(Ints, Ints) [function, total]
  rule append(nil, B)   => B
  rule append(X : A, B) => X : append(A, B)

  syntax Ints ::= reverse(Ints) [function, total]
  rule reverse(nil)   => nil
  rule reverse(X : A) => append(reverse(A), X : nil)
endmodule

module REVERSE-LEMMAS
  imports REVERSE

  rule [associative]: append(append(A, B), C) => append(A, append(B, C)) [simplification]
  rule [unit]:        append(A, nil)          => A                       [simplification]
endmodule
