module SIGN
  imports INT
  imports BOOL

  syntax KItem ::= sign(Int) | down(Int) | "guess" | halve(Int)
  configuration <k> $PGM:KItem </k> <status exit=""> 0 </status>

  rule <k> sign(N) => -1 </k> <status> _ => 3 </status> requires N <Int 0
  rule sign(0) => 0
  rule sign(_) => 1 [owise]

  rule down(N) => down(N -Int 1) requires N >Int 0
  rule halve(N) => half(N)

  syntax Int ::= half(Int) [function]
  rule half(N) => N /Int 2 requires N %Int 2 ==Int 0
endmodule

module GUESS [symbolic]
  imports SIGN
  rule guess => sign(?N:Int) ensures ?N >=Int 0
endmodule
