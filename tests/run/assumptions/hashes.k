requires "krypto.md"

module HASHES
  imports BOOL
  imports BYTES
  imports INT
  imports K-EQUAL
  imports KRYPTO

  syntax KItem ::= check(Bool) | "ok"
  configuration <k> $PGM:KItem </k>

  syntax Int ::= hash(Int) [function]
  rule hash(N) => Bytes2Int(Keccak256raw(Int2Bytes(1, N, BE)), BE, Unsigned)

  rule check(B) => ok requires B
endmodule
