// The claim of any-input-spec.k, about a slot that some input does change.
requires "token.k"
requires "evm/proofs/abstract-gas.md"

module ANY-INPUT-FALSE-SPEC
  imports TOKEN
  imports EVM-ABSTRACT-GAS

  claim [allowance]:
    <k> send(_From, token, Input, _Gas) => ?_:Answer </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => ?Later) ... </accounts>
    <logs> _ => ?_ </logs>
    requires lengthBytes(Input) <Int 2 ^Int 64
    ensures allowed(?Later, 1p160, 2p160) ==MInt allowed(S, 1p160, 2p160)
endmodule
