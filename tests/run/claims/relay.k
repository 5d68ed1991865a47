module RELAY
  imports INT

  syntax KItem ::= "start" | "loop" | "short" | "opaque" | "enter"
  configuration <k> $PGM:K </k> <n> 0 </n> <sum> 0 </sum>

  rule <k> start => loop ... </k> <sum> _ => 0 </sum>
  rule <k> short => loop ... </k> <n> _ => 2 </n> <sum> _ => 0 </sum>
  rule <k> loop ... </k> <n> N => N -Int 1 </n> <sum> S => S +Int 2 </sum> requires N >Int 0
  rule <k> loop => .K ... </k> <n> N </n> requires N <=Int 0
  rule enter => opaque
endmodule
