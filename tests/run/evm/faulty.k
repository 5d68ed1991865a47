requires "evm.md"

module FAULTY
  imports EVM
  imports K-IO

  syntax Opcode ::= "UNFINISHED" | "INTRUDE"
  rule opcode(12)          => UNFINISHED
  rule effect(UNFINISHED)  => 0 -> 0
  rule cost(_, UNFINISHED) => 1

  rule opcode(13)       => INTRUDE
  rule effect(INTRUDE)  => 0 -> 0
  rule cost(_, INTRUDE) => 1
  rule <k> INTRUDE => #system("true") ... </k>
endmodule
