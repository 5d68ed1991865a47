module WIDE
  imports INT
  imports MINT

  syntax MInt{256}

  syntax Int ::= inner(Int, MInt{256}, Int, MInt{256}, Int) [function]
               | outer(Int, MInt{256}, Int) [function]
  rule inner(0, X, M, Y, N) => MInt2Unsigned(X) +Int M +Int MInt2Unsigned(Y) +Int N
  rule inner(I, X, M, Y, N) => 1 +Int inner(I -Int 1, Y, N, X, M) *Int I +Int M [owise]
  rule outer(I, X, N) => inner(I, X, N, X <<MInt 200p256, I) -Int N

  configuration <k> outer($PGM:Int, 3p256, 5) </k>
endmodule
