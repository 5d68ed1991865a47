module EQUATIONS
  imports INT

  configuration <k> $PGM:Job </k> <first> !_:Int </first>

  syntax Pair ::= pair(Int, Int) | twins() [function]
  rule twins() => pair(!N:Int, !N)

  syntax Job ::= "start" | "again"
  rule start => again ~> twins()
  rule again => !_:Int ~> twins()
endmodule
