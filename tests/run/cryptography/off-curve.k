requires "krypto.md"

module OFF-CURVE
  imports KRYPTO

  configuration <k> BN128Add(g1Point(1, 2), g1Point(1, 3)) </k>
endmodule
