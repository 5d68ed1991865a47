// The greatest common divisor, as Euclid's remainders define it.

requires "../imp.k"

module GCD
  imports IMP
  syntax Id ::= "a" [token] | "b" [token]

  syntax Int ::= gcd(Int, Int) [function, total, smtlib(gcd)]
  rule gcd(A, B) => absInt(A)        requires B ==Int 0  [concrete]
  rule gcd(A, B) => gcd(B, A %Int B) requires B =/=Int 0 [concrete]

  // What the proof needs to know of it. `kite prove --check-lemmas` tries these.
  rule [same]:  gcd(A, A)        => A         requires A >=Int 0 [simplification, smt-lemma]
  rule [left]:  gcd(A -Int B, B) => gcd(A, B)                    [simplification, smt-lemma]
  rule [right]: gcd(A, B -Int A) => gcd(A, B)                    [simplification, smt-lemma]
endmodule
