requires "krypto.md"

// Each line of the result should be `true`, or a digest that its standard gives.
module PRIMITIVES
  imports BYTES
  imports DOMAINS
  imports KRYPTO

  configuration <hashes> hashes() </hashes> <facts> signatures() bn254() bls12() </facts>

  syntax List ::= hashes() [function] | signatures() [function] | bn254() [function] | bls12() [function]

  syntax Bytes ::= word(Int) [function] | unhex(String) [function]
  rule word(N) => Int2Bytes(32, N, BE)
  rule unhex(S) => Int2Bytes(lengthString(S) /Int 2, String2Base(S, 16), BE)

  // The last is BLAKE2b of "abc": twelve rounds on the initial state, with the parameters mixed in.
  rule hashes()
    => ListItem(Keccak256(b"")) ListItem(Sha3_256(b"abc")) ListItem(Sha256(b"abc")) ListItem(Sha512(b"abc"))
       ListItem(Sha512_256(b"abc")) ListItem(RipEmd160(b"abc")) ListItem(Bytes2Hex(Keccak256raw(b"")))
       ListItem(Blake2Compress(
         unhex("0000000c48c9bdf267e6096a3ba7ca8485ae67bb2bf894fe72f36e3cf1361d5f3af54fa5d182e6ad7f520e511f6c3e2b8c68059b6bbd41fbabd9831f79217e1319cde05b")
           +Bytes padRightBytes(b"abc", 128, 0) +Bytes Int2Bytes(16, 3, LE) +Bytes b"\x01"))

  syntax Bytes ::= signer(Bytes, Bytes) [function]
  rule signer(HASH, S) => ECDSARecover(HASH, 27 +Int S[64], substrBytes(S, 0, 32), substrBytes(S, 32, 64))

  // RFC 6979, appendix A.2.5: the message "sample", with SHA-256.
  syntax Bool ::= p256(Bytes) [function]
  rule p256(MESSAGE) => P256Verify(Sha256raw(MESSAGE),
    unhex("efd48b2aacb6a8fd1140dd9cd45e81d69d2c877b56aaf991c34d0ea84eaf3716f7cb1c942d657c41d436c7a1b6e29f65f3e900dbb9aff4064dc4ab2f843acda8"),
    unhex("60fed4ba255a9d31c961eb74c6356d68c049b8923b61fa6ce669622e60f29fb67903fe1008b8bc99a41ae9e95628bc64f2f1b20c2d7e9f5177a3c294d4462299"))

  rule signatures()
    => ListItem(signer(word(5), unhex(ECDSASign(word(5), word(7)))) ==K unhex(ECDSAPubKey(word(7))))
       ListItem(signer(word(6), unhex(ECDSASign(word(5), word(7)))) =/=K unhex(ECDSAPubKey(word(7))))
       ListItem(ECDSARecover(word(5), 27, word(0), word(1)) ==K .Bytes)
       ListItem(p256(b"sample")) ListItem(notBool p256(b"simple"))

  rule bn254()
    => ListItem(BN128Add(g1Point(1, 2), BN128Add(g1Point(1, 2), g1Point(1, 2))) ==K BN128Mul(g1Point(1, 2), 3))
       ListItem(BN128Mul(g1Point(1, 2), 0) ==K g1Point(0, 0))
       ListItem(notBool isValidPoint(g1Point(1, 3))) ListItem(isValidPoint(g2Point(0, 0, 0, 0)))
       ListItem(BN128AtePairing(.List, .List))

  syntax G1Point ::= p() [function]
  syntax G2Point ::= q() [function]
  syntax Int ::= order() [function]
  rule p() => BLS12MapFpToG1(1)
  rule q() => BLS12MapFp2ToG2(2, 3)
  rule order() => String2Base("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001", 16)

  // (0, 2) is on the curve, and has order 3. The last two are about the polynomial that is zero everywhere.
  rule bls12()
    => ListItem(BLS12G1InSubgroup(p()) andBool BLS12G2InSubgroup(q()))
       ListItem(BLS12G1OnCurve(g1Point(0, 2)) andBool notBool BLS12G1InSubgroup(g1Point(0, 2)))
       ListItem(BLS12G1Add(p(), p()) ==K BLS12G1Mul(p(), order() +Int 2))
       ListItem(BLS12G2Msm(ListItem(2) ListItem(3), ListItem(q()) ListItem(q())) ==K BLS12G2Add(q(), BLS12G2Mul(q(), 4)))
       ListItem(BLS12PairingCheck(ListItem(BLS12G1Mul(p(), 6)) ListItem(p()), ListItem(q()) ListItem(BLS12G2Mul(q(), order() -Int 6))))
       ListItem(notBool BLS12PairingCheck(ListItem(p()), ListItem(q())))
       ListItem(verifyKZGProof(padRightBytes(b"\xc0", 48, 0), word(9), word(0), padRightBytes(b"\xc0", 48, 0)))
       ListItem(notBool verifyKZGProof(padRightBytes(b"\xc0", 48, 0), word(9), word(1), padRightBytes(b"\xc0", 48, 0)))
endmodule
