// The code writes slot 0. As an integer, 0 would name no slot, and the claim would hold for the wrong reason.
requires "evm/proofs/contracts.md"

module INTEGER-SLOT
  imports EVM-CONTRACTS

  claim <k> send(_, 99p160, .Bytes, 100000) => returned(.Bytes) </k>
        <fork> Osaka </fork>
        <accounts> 99p160 |-> account(_, _, load(hex("60055f55")), S => ?T) ... </accounts>
    ensures wordAt(?T, 0) ==MInt wordAt(S, 0)
endmodule
