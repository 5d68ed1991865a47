module FACTS
  imports DOMAINS
  imports BYTES
  imports MINT

  syntax MInt{8}

  syntax Int ::= power(Int) [function, total]
  rule power(N) => 1 requires N <=Int 0
  rule power(N) => 2 *Int power(N -Int 1) requires N >Int 0

  syntax Int ::= oracle(Int) [function, total, no-evaluators]
endmodule
