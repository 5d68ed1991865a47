module HALVE
  imports INT-COMMON

  syntax Exp ::= Int | half(Exp) [strict]
  syntax KResult ::= Int

  configuration <k> $PGM:Exp </k>

  rule half(N:Int) => N /Int 2
endmodule
