// The helpers against what solc makes of Layout.sol. The code is from solc 0.8.37, optimised and via its IR.
requires "evm/proofs/contracts.md"
requires "evm/proofs/abstract-gas.md"

module LAYOUT-SPEC
  imports EVM-CONTRACTS
  imports EVM-ABSTRACT-GAS

  claim [nested]:
    <k> send(_, 99p160, abi("echo((bool,string),int8[2],bytes[])",
                            tuple(true, "a text that is longer than one word"), tuple(1, -2), array(b"ab", .Bytes)), _Gas)
     => returned(encode(array(b"ab", .Bytes), -2, "a text that is longer than one word")) </k>
    <fork> Osaka </fork>
    <accounts> 99p160 |-> account(_, _, layout, _) ... </accounts>

  claim [any-length]:
    <k> send(_, 99p160, abi("measure(bytes)", Data:Bytes), _Gas)
     => returned(encode(lengthBytes(Data)::Int, keccak(Data))) </k>
    <fork> Osaka </fork>
    <accounts> 99p160 |-> account(_, _, layout, _) ... </accounts>
    requires lengthBytes(Data) <Int 2 ^Int 32

  claim [slots]:
    <k> send(_, 99p160, abi("read(uint256)", I:Word), _Gas)
     => returned(encode(field(wordAt(S, 0p256), 20, 8), wordAt(S, element(1p256, I)), wordAt(S, 2p256["best"]))) </k>
    <fork> Osaka </fork>
    <accounts> 99p160 |-> account(_, _, layout, S) ... </accounts>
    requires I <uMInt wordAt(S, 1p256)

  claim [wei]:
    <k> send(7p160, 99p160, 5, abi("scale(uint256,uint256)", A:Word, B:Word), _Gas)
     => returned(encode(A +MInt 5p256)) </k>
    <fork> Osaka </fork>
    <accounts> 99p160 |-> account(_, Held => Held +Int 5, layout, _) 7p160 |-> account(_, 8 => 3, _, _) </accounts>
    requires B =/=MInt 0p256 andBool nat(A) *Int nat(B) <Int 2 ^Int 255

  syntax Program ::= "layout" [function]
  rule layout => load(hex(
            "60806040526004361015610011575f80fd5b5f3560e01c80631b9e5a54146102f4578063537ec437146101465780636e69f3"
    +String "8c146100df5763ed2e5a9714610045575f80fd5b346100db5760203660031901126100db5760043567ffffffffffffffff5f"
    +String "5460a01c166001548210156100c75760609160015f527fb10e2d527612073b26eecdfd717e6a320cf44b4afac2b0732d9fcb"
    +String "e2b7fa0cf6015460246040516318995cdd60e21b81526002600482015220549060405192835260208301526040820152f35b"
    +String "634e487b7160e01b5f52603260045260245ffd5b5f80fd5b60403660031901126100db576024356004358181029080159082"
    +String "048314171561011e578115610132570434810180911161011e57602090604051908152f35b634e487b7160e01b5f52601160"
    +String "045260245ffd5b634e487b7160e01b5f52601260045260245ffd5b346100db5760803660031901126100db5760043567ffff"
    +String "ffffffffffff81116100db578036039060406003198301126100db57366064116100db576064359067ffffffffffffffff82"
    +String "116100db57366023830112156100db5781600401359267ffffffffffffffff84116100db578360051b906024828501019036"
    +String "82116100db5760443593845f0b8095036100db57602481013591602219018212156100db57019060048201359167ffffffff"
    +String "ffffffff83116100db576024019282360384136100db5794959460209061021b90820161033c565b80968152019081966024"
    +String "8101925b8284106102be575050505090610240913691610376565b9260405193849260608401946060855251809552608084"
    +String "019460808160051b86010193955f905b82821061028d57505050839450602061028994015283820360408501526103d5565b"
    +String "0390f35b9193955091936020806102ac600193607f198c82030186528a516103d5565b980192019201879593919694926102"
    +String "67565b839897983567ffffffffffffffff81116100db576020916102e68392602436918701016103b7565b81520193019297"
    +String "9697610229565b346100db5760203660031901126100db5760043567ffffffffffffffff81116100db576020610329604092"
    +String "36906004016103b7565b8051918291012082519182526020820152f35b6040519190601f01601f1916820167ffffffffffff"
    +String "ffff81118382101761036257604052565b634e487b7160e01b5f52604160045260245ffd5b92919267ffffffffffffffff82"
    +String "116103625761039b601f8301601f191660200161033c565b93828552828201116100db57815f926020928387013784010152"
    +String "565b9080601f830112156100db578160206103d293359101610376565b90565b805180835260209291819084018484015e5f"
    +String "828201840152601f01601f191601019056fea2646970667358221220be9ea3c1def95fd1fe173b6f693551e1bdb332ec3d54"
    +String "08d2ae235aabcaa94c7d64736f6c63430008250033"))
endmodule
