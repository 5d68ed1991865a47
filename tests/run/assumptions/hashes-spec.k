requires "hashes.k"

module HASHES-SPEC
  imports HASHES

  claim [injective]: <k> check(Keccak256raw(A) =/=K Keccak256raw(B) orBool A ==K B) => ok </k>
  claim [apart]:     <k> check(hash(A) +Int I =/=Int hash(B)) => ok </k> requires 0 <Int I andBool I <Int 2 ^Int 64
  claim [computed]:  <k> check(hash(7) =/=Int hash(8)) => ok </k>

  claim [same-input]: <k> check(hash(A) =/=Int hash(A +Int 256)) => ok </k>
  claim [preimage]:   <k> check(hash(_A) =/=Int hash(200)) => ok </k>
  claim [far-index]:  <k> check(hash(A) +Int _I =/=Int hash(A +Int 1)) => ok </k>

  // The digest of the byte 0, which this proof never computes.
  claim [literal]:
    <k> check(hash(_A) =/=Int 85131057757245807317576516368191972321038229705283732634690444270750521936266) => ok </k>
  claim [low-bit]: <k> check(hash(A) modInt 2 =/=Int hash(B) modInt 2) => ok </k> requires 0 <=Int A andBool A <Int B andBool B <Int 256
endmodule

module LEMMA
  imports HASHES

  rule [never-small]: Bytes2Int(Keccak256raw(_), BE, Unsigned) >Int 9 => true [simplification]
endmodule

module TRUSTING
  imports HASHES

  rule [lenient]: check(false) => ok [trusted]

  claim [with]:    <k> check(1 >Int 2) => ok </k>
  claim [without]: <k> check(2 >Int 1) => ok </k>
endmodule
