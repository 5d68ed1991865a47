module COUNT
  imports INT

  syntax KItem ::= "start" | "loop" | "climb"
  configuration <k> $PGM:K </k> <n> 0 </n> <sum> 0 </sum>

  syntax Int ::= twice(Int) [function, total, no-evaluators]

  rule <k> start => loop ... </k> <sum> _ => 0 </sum>
  rule <k> loop ... </k> <n> N => N -Int 1 </n> <sum> S => S +Int 2 </sum> requires N >Int 0
  rule <k> loop => .K ... </k> <n> N </n> requires N <=Int 0
  rule <k> climb ... </k> <n> N => N +Int 1 </n>
endmodule
