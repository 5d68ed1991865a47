// The claim of memory-spec.k, where the last byte of the first word may be written over.
requires "memory.k"

module MEMORY-FALSE-SPEC
  imports MEMORY

  claim [apart]:
    <k> send(_, 4096p160, encode(P:Word, X:Word, Q:Word, _Y:Word), Gas) => returned(encode(X)) </k>
    <fork> Osaka </fork>
    <accounts> 4096p160 |-> account(_, _, scribe, _) ... </accounts>
    requires isAffordable(P, Gas) andBool isAffordable(Q, Gas)
     andBool (nat(P) +Int 31 <=Int nat(Q) orBool nat(Q) +Int 32 <=Int nat(P))
endmodule
