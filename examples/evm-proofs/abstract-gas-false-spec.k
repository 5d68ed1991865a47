// What abstract gas must not prove.
requires "token.k"
requires "evm/proofs/abstract-gas.md"

module ABSTRACT-GAS-FALSE-SPEC
  imports TOKEN
  imports EVM-ABSTRACT-GAS

  // The recipient's balance may overflow.
  claim [transfer]:
    <k> send(From, token, abi("transfer(address,uint256)", To:Address, N:Word), _Gas)
     => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => moved(S, From, To, N)) ... </accounts>
    <logs> ... .List => ListItem(transferred(From, To, N)) </logs>
    requires From =/=MInt To andBool N <=uMInt held(S, From)

  // Gas is still spent. The code is GAS GAS EQ PUSH0 MSTORE PUSH1 32 PUSH0 RETURN.
  claim [gas-stands-still]:
    <k> send(_, token, .Bytes, _Gas) => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, load(hex("5a5a145f5260205ff3")), _) ... </accounts>
endmodule
