// The greatest common divisor, as Euclid's remainders define it.

requires "../imp.md"

module GCD
  imports IMP
  syntax Id ::= "a" [token] | "b" [token]

  syntax Int ::= gcd(Int, Int) [function, total]
  rule gcd(A, B) => absInt(A)        requires B ==Int 0  [concrete]
  rule gcd(A, B) => gcd(B, A %Int B) requires B =/=Int 0 [concrete]

  // What the proof needs to know of it. `kite prove --check-lemmas` tries these.
  rule [same]:  gcd(A, B) => A                requires 0 <Int A andBool A ==Int B [simplification]
  rule [left]:  gcd(A, B) => gcd(A -Int B, B) requires 0 <Int B andBool B <Int A  [simplification]
  rule [right]: gcd(A, B) => gcd(A, B -Int A) requires 0 <Int A andBool A <Int B  [simplification]
endmodule
