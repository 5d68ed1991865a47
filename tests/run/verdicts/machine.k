module MACHINE
  imports INT
  imports BOOL
  imports MAP

  syntax KItem ::= "countdown" | "climb" | "grow" | "divide" | "toss" | "consult"
                 | "heads" | "tails" | put(Int) | "dig"
  configuration <k> $PGM:K </k> <n> 0 </n> <total> 0 </total> <store> .Map </store>

  rule <k> countdown ... </k> <n> N => N -Int 1 </n> <total> T => T +Int 1 </total> requires N >Int 0
  rule <k> countdown => .K ... </k> <n> N </n> requires N <=Int 0

  rule <k> climb ... </k> <n> N => N +Int 1 </n>
  rule <k> grow ... </k> <n> N => N +Int 1 </n> <store> S => S[N <- N] </store>
  rule <k> divide => .K ... </k> <n> N </n> <total> T => T /Int N </total>
  rule <k> put(Key) => .K ... </k> <n> N </n> <store> S => S[Key <- N] </store>

  rule toss => heads
  rule toss => tails

  syntax Int ::= half(Int) [function]
  rule half(N) => N /Int 2 requires N %Int 2 ==Int 0

  syntax Int ::= oracle(Int) [function, total, no-evaluators]
  rule <k> consult => .K ... </k> <n> N => oracle(N) </n>

  syntax Int ::= deeper(Int) [function, total]
  rule deeper(N) => 1 +Int deeper(N +Int 1)
  rule <k> dig => .K ... </k> <n> N => deeper(N) </n>
endmodule
