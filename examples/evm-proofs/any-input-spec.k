// No call changes the supply, whatever its input.
requires "token.k"
requires "evm/proofs/abstract-gas.md"

module ANY-INPUT-SPEC
  imports TOKEN
  imports EVM-ABSTRACT-GAS

  claim [supply]:
    <k> send(_From, token, Input, _Gas) => ?_:Answer </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => ?Later) ... </accounts>
    <logs> _ => ?_ </logs>
    requires lengthBytes(Input) <Int 2 ^Int 64
    ensures wordAt(?Later, supply) ==MInt wordAt(S, supply)
endmodule
