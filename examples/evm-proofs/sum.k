// Code that adds up the numbers from its argument down to 1.
requires "evm/proofs/contracts.md"

module SUM
  imports EVM-CONTRACTS

  syntax Program ::= "summer" [function]
  rule summer => load(hex(
            "5f5f35"            //  0: PUSH0 PUSH0 CALLDATALOAD                  n : sum        7 gas
    +String "5b8015601457"      //  3: JUMPDEST DUP1 ISZERO PUSH1 20 JUMPI       leave at 0    20 gas
    +String "80910190"          //  9: DUP1 SWAP2 ADD SWAP1                      sum += n      12 gas
    +String "60019003600356"    // 13: PUSH1 1 SWAP1 SUB PUSH1 3 JUMP            n -= 1        20 gas
    +String "5b505f5260205ff3"  // 20: JUMPDEST POP PUSH0 MSTORE PUSH1 32 PUSH0 RETURN         16 gas
  ))

  syntax Int ::= sumTo(Int) [function, total]
  rule sumTo(N) => N *Int (N +Int 1) divInt 2
endmodule
