module SHAPES
  syntax Shape ::= "circle" | "square"
endmodule

module STATE
  configuration <k> $PGM:K </k> <area> .K </area>
endmodule

module AREAS
  imports INT-SYNTAX

  syntax Int ::= twice(Int) [function]

  // One error serves both.
  rule twice(N) => N +Int N
  rule twice(N) => 2 *Int N [owise]

  rule 1 => circle
  rule 2 => later
endmodule

module MISSING-IMPORTS
  imports AREAS

  syntax KItem ::= "later"

  // The import that `AREAS` needs will serve this too.
  rule later => 1 +Int 2
  rule 3 => "three"
  rule <k> 4 => .K </k> <area> _ => 4 </area>
  rule <k> 5 => .K </k> <area> _ => 5 </area>
endmodule
