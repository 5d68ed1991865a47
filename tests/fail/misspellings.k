module MISSPELLINGS
  imports DOMAINS

  syntax Exp ::= Int | negate(Exp) | "stop"
  syntax Int ::= size(Exp) [functoin]

  configuration <k> $PGM:Exp </k> <names> .Map </names> <log> .List </log>

  rule negtae(0) => 0
  rule negate(N:Itn) => N
  rule negate(N : Int) => N
  rule negate(N:Int) => 0 - Int N
  rule negate(Number:Int) => 0 -Int Numbr
  rule <k> stop => .K </k> <nmaes> _ => .Map </nmaes>
  rule <k> stop => .K </k> <log> .List => Listitem(1) </log>
  rule stop => halt
  rule stop => 1 [otherwise]
  rule stop => 2 [Owise]
  rule stop => 3 [owise]
  rul stop => 4
endmodule
