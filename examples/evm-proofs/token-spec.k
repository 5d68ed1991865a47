// What each function of the token does, for all addresses, amounts and contents of storage.
requires "token.k"

module TOKEN-SPEC
  imports TOKEN

  claim [transfer]:
    <k> send(From, token, abi("transfer(address,uint256)", To:Address, N:Word), Gas)
     => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => moved(S, From, To, N)) ... </accounts>
    <logs> ... .List => ListItem(transferred(From, To, N)) </logs>
    requires Gas >=Int 100000
     andBool From =/=MInt To andBool N <=uMInt held(S, From) andBool hasRoom(S, To, N)

  claim [transfer-to-self]:
    <k> send(A, token, abi("transfer(address,uint256)", A:Address, N:Word), Gas)
     => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => S[balances[A] <- held(S, A)]) ... </accounts>
    <logs> ... .List => ListItem(transferred(A, A, N)) </logs>
    requires Gas >=Int 100000
     andBool N <=uMInt held(S, A)

  claim [transfer-too-much]:
    <k> send(From, token, abi("transfer(address,uint256)", _To:Address, N:Word), Gas)
     => reverted(abi("BalanceTooLow(uint256)", held(S, From))) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S) ... </accounts>
    requires Gas >=Int 100000
     andBool N >uMInt held(S, From)

  claim [transfer-overflows]:
    <k> send(From, token, abi("transfer(address,uint256)", To:Address, N:Word), Gas)
     => reverted(abi("Panic(uint256)", 17)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S) ... </accounts>
    requires Gas >=Int 100000
     andBool From =/=MInt To andBool N <=uMInt held(S, From) andBool notBool hasRoom(S, To, N)

  claim [approve]:
    <k> send(Owner, token, abi("approve(address,uint256)", Spender:Address, N:Word), Gas)
     => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => S[allowances[Owner][Spender] <- N]) ... </accounts>
    <logs> ... .List => ListItem(log(token, topics("Approval(address,address,uint256)", Owner, Spender), encode(N))) </logs>
    requires Gas >=Int 100000
     andBool Spender =/=MInt 0p160

  claim [approve-nobody]:
    <k> send(_Owner, token, abi("approve(address,uint256)", Spender:Address, _N:Word), Gas)
     => reverted(abi("Error(string)", "no spender")) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, _) ... </accounts>
    requires Gas >=Int 100000
     andBool Spender ==MInt 0p160

  claim [transfer-from]:
    <k> send(By, token, abi("transferFrom(address,address,uint256)", From:Address, To:Address, N:Word), Gas)
     => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => moved(S[allowances[From][By] <- allowed(S, From, By) -MInt N], From, To, N)) ... </accounts>
    <logs> ... .List => ListItem(transferred(From, To, N)) </logs>
    requires Gas >=Int 100000
     andBool N <=uMInt allowed(S, From, By) andBool allowed(S, From, By) =/=MInt unlimited
     andBool From =/=MInt To andBool N <=uMInt held(S, From) andBool hasRoom(S, To, N)

  claim [transfer-from-unlimited]:
    <k> send(By, token, abi("transferFrom(address,address,uint256)", From:Address, To:Address, N:Word), Gas)
     => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => moved(S, From, To, N)) ... </accounts>
    <logs> ... .List => ListItem(transferred(From, To, N)) </logs>
    requires Gas >=Int 100000
     andBool allowed(S, From, By) ==MInt unlimited
     andBool From =/=MInt To andBool N <=uMInt held(S, From) andBool hasRoom(S, To, N)

  claim [transfer-from-to-self]:
    <k> send(By, token, abi("transferFrom(address,address,uint256)", From:Address, From, N:Word), Gas)
     => returned(encode(true)) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S => S[allowances[From][By] <- allowed(S, From, By) -MInt N]
                                                    [balances[From] <- held(S, From)]) ... </accounts>
    <logs> ... .List => ListItem(transferred(From, From, N)) </logs>
    requires Gas >=Int 100000
     andBool N <=uMInt allowed(S, From, By) andBool allowed(S, From, By) =/=MInt unlimited
     andBool N <=uMInt held(S, From)

  claim [transfer-from-unapproved]:
    <k> send(By, token, abi("transferFrom(address,address,uint256)", From:Address, _To:Address, N:Word), Gas)
     => reverted(abi("AllowanceTooLow(uint256)", allowed(S, From, By))) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S) ... </accounts>
    requires Gas >=Int 100000
     andBool N >uMInt allowed(S, From, By)

  claim [transfer-from-too-much]:
    <k> send(By, token, abi("transferFrom(address,address,uint256)", From:Address, _To:Address, N:Word), Gas)
     => reverted(abi("BalanceTooLow(uint256)", held(S, From))) </k>
    <fork> Osaka </fork>
    <accounts> token |-> account(_, _, erc20, S) ... </accounts>
    requires Gas >=Int 100000
     andBool N <=uMInt allowed(S, From, By) andBool N >uMInt held(S, From)
endmodule
