requires "../proofs/reverse.k"

module LEMMA-SPEC
  imports REVERSE

  claim [loop]:
    <k> while (!empty(from)) { to = cons(head(from), to); from = tail(from); } => .K ... </k>
    <vars> from |-> (A:Ints => nil) to |-> (B:Ints => append(reverse(A), B)) </vars>
    [circularity]
endmodule

module WITH-LEMMA
  imports LEMMA-SPEC

  rule [associative]: append(append(A, B), C) => append(A, append(B, C)) [simplification]
endmodule

module WITH-MISTAKES
  imports REVERSE

  rule [halves]:   (N *Int 2) /Int 2     => N                              [simplification]
  rule [doubles]:  (N /Int 2) *Int 2     => N                              [simplification]
  rule [reversal]: reverse(append(A, B)) => append(reverse(A), reverse(B)) [simplification]
endmodule
