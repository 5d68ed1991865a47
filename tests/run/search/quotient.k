module QUOTIENT
  imports INT
  syntax Job ::= divide(Int)
  configuration <k> $PGM:Job </k>
  rule divide(X) => 10 /Int X
endmodule
