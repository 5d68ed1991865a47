module PUNCTUATION
  imports INT

  syntax Exp ::= Int | pair(first: Exp, second: Exp) | "print" Exp ";"

  configuration <k> $PGM:Exp </k> <names> .Map </names>

  rule pair(1) => 1
  rule pair(first: 1) => 1
  rule print 1 => 1
  rule pair(1, 1) => 1;
  rule pair(1, 2) => (1 +Int 2 requires 1 <Int 2
  rule pair(1, 3) 4
  rule <k> pair(N, _) => V ... </k> ... N |-> V ...
  rule <k> pair(N, _) => V ... <names> ... N |-> V ... </names>
  rule <k> 1 ... => 2 </k>
  rule 1 => 2
       2 => 3
  rule 3 => 4
  imports STRING
endmodule
