module COUNT-SYNTAX
  imports INT-SYNTAX

  syntax Step ::= "add" Int | "times" "{" Steps "}" | "forever" "{" Steps "}"
  syntax Steps ::= List{Step, ";"}
endmodule

module COUNT
  imports COUNT-SYNTAX
  imports INT

  configuration <k> $PGM:Steps </k> <left> $N:Int </left> <total> 0 </total>

  rule <k> S:Step ; Ss => S ~> Ss ... </k>
  rule <k> .Steps => .K ... </k>
  rule <k> add N => .K ... </k> <total> T => T +Int N </total>
  rule <k> times { Ss } => Ss ~> times { Ss } ... </k> <left> N => N -Int 1 </left> requires N >Int 0
  rule <k> times { _ } => .K ... </k> <left> 0 </left>
  rule <k> forever { Ss } => Ss ~> forever { Ss } ... </k>
endmodule
