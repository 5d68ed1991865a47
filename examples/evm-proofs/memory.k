// Code that writes two words, at offsets that its caller chooses, and returns what is then at the first.
requires "evm/proofs/contracts.md"

module MEMORY
  imports EVM-CONTRACTS

  syntax Program ::= "scribe" [function]
  rule scribe => load(hex(
            "6020355f3552"    // PUSH1 32 CALLDATALOAD PUSH0 CALLDATALOAD MSTORE      memory[P] = X
    +String "60603560403552"  // PUSH1 96 CALLDATALOAD PUSH1 64 CALLDATALOAD MSTORE   memory[Q] = Y
    +String "60205f35f3"      // PUSH1 32 PUSH0 CALLDATALOAD RETURN                   return memory[P]
  ))

  syntax Bool ::= isAffordable(offset: Word, gas: Int) [function, total]
  rule isAffordable(Offset, Gas) => Offset <uMInt 1000000p256 andBool Gas >=Int 5000000
endmodule
