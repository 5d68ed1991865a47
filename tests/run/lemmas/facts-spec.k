requires "facts.k"

module FACTS-SPEC
  imports FACTS

  rule [solver]: X modInt 256 => X requires 0 <=Int X andBool X <Int 256 [simplification]
  rule [both-orders]: X +Int 0 => X [simplification, comm]
  rule [induction]: power(N) >Int 0 => true [simplification]
  rule [axiom]: oracle(oracle(N)) => N [simplification]
endmodule

module FALSE-SPEC
  imports FACTS

  rule [negative]: X %Int 2 => X modInt 2 [simplification]
  rule [edge]: X modInt 2 ^Int 256 => X requires 0 <=Int X andBool X <=Int 2 ^Int 256 [simplification]
  rule [needle]: X *Int 7 ==Int Y +Int 86415 => false requires Y *Int 3 ==Int 21 *Int 1001 [simplification]
  rule [overflow]: X:MInt{8} <uMInt X +MInt 1p8 => true [simplification]
  rule [aliasing]: M:Map [ A <- _ ] [ B ] orDefault 0 => M [ B ] orDefault 0 requires isInt(A) [simplification]
  rule [bytes]: reverseBytes(B) => B [simplification]

  rule [unnamed]: minInt(_, _) ==Int 123456 *Int 7 => false [simplification]

  // Each would follow from the other.
  rule [twin]: power(N) => N +Int 1 requires N >=Int 0 [simplification]
  rule power(N) => 1 +Int N requires N >=Int 0 [simplification]
endmodule

module EMPTY-SPEC
  imports FACTS
endmodule
