// A word survives a write that does not overlap it, wherever the two are.
requires "memory.k"

module MEMORY-SPEC
  imports MEMORY

  claim [apart]:
    <k> send(_, 4096p160, encode(P:Word, X:Word, Q:Word, _Y:Word), Gas) => returned(encode(X)) </k>
    <fork> Osaka </fork>
    <accounts> 4096p160 |-> account(_, _, scribe, _) ... </accounts>
    requires isAffordable(P, Gas) andBool isAffordable(Q, Gas)
     andBool (nat(P) +Int 32 <=Int nat(Q) orBool nat(Q) +Int 32 <=Int nat(P))
endmodule
