// Captures the continuation at every level on the way down, and then again and again at the bottom.
module CONTINUATIONS
  imports INT

  syntax KItem ::= down(Int) | up(Int) | loop(Int) | resume(K)
  configuration <k> down($N:Int) ~> .K </k> <rounds> $N:Int </rounds> <saved> .K </saved> <sum> 0 </sum>

  rule <k> down(N) ~> K => down(N -Int 1) ~> up(N) ~> K </k> <saved> _ => resume(K) </saved> requires N >Int 0
  rule <k> down(0) => loop(N) ... </k> <rounds> N </rounds>
  rule <k> loop(N) ~> K => .K </k> <saved> _ => resume(loop(N -Int 1) ~> K) </saved> requires N >Int 0
  rule <k> .K => K </k> <saved> resume(K) => .K </saved>
  rule <k> loop(0) => .K ... </k>
  rule <k> up(N) => .K ... </k> <sum> S => S +Int N </sum>
endmodule
