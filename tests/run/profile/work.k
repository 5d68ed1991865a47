module WORK
  imports INT

  configuration <k> $PGM:Int ~> fibonacci(5) </k>

  syntax Int ::= fibonacci(Int) [function]
  rule fibonacci(N) => N requires N <Int 2
  rule fibonacci(N) => fibonacci(N -Int 1) +Int fibonacci(N -Int 2) [owise]

  rule [down]:  <k> N:Int => N -Int 1 ... </k> requires N >Int 0
  rule [crash]: <k> -1 ~> N:Int => 1 /Int (N -Int 5) </k>
endmodule
