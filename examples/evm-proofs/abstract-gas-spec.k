// A transfer, with nothing said of its gas.
requires "token.k"
requires "evm/proofs/abstract-gas.md"

module ABSTRACT-GAS-SPEC
  imports TOKEN
  imports EVM-ABSTRACT-GAS

  claim [transfer]:
    <k> send(From, token, abi("transfer(address,uint256)", To:Address, N:Word), _Gas)
     => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => moved(S, From, To, N)) ... </accounts>
    <logs> ... .List => ListItem(transferred(From, To, N)) </logs>
    requires From =/=MInt To andBool N <=uMInt held(S, From) andBool hasRoom(S, To, N)
endmodule
