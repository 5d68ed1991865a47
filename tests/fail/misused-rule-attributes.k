module MISUSED-RULE-ATTRIBUTES
  imports INT

  syntax Int ::= half(Int) [function]
  rule [same]: half(0) => 0
  rule [same]: half(1) => 0
  rule half(2) => 1 [simplification, owise]
  rule half(3) => 1 [concrete]
  rule half(N) => 2 [simplification, concrete(N), symbolic(N)]
  rule half(5) => 2 [priority(high)]
  rule half(6) => 3 [simplification, smt-lemma]
  rule 0 => 1 [non-executable]
endmodule
