module STEPS
  imports ID
  imports INT

  configuration <k> $PGM:Job </k> <first> !_:Int </first>

  syntax Job ::= "numbers" | "name"
  rule numbers => name ~> !A:Int ~> !B:Int ~> #fun(_ => !A)(0)
  rule name => !_:Id
endmodule
