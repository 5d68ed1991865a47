requires "evm.md"

module TOLL
  imports EVM

  rule <k> #next(Op) => #charge(16) ~> #execute(Op) ... </k> [priority(45)]
endmodule
