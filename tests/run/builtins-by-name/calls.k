// Calls builtins as the standard modules declare them.
requires "substitution.md"

module CALLS
  imports DOMAINS
  imports BYTES
  imports COLLECTIONS
  imports FLOAT
  imports MINT
  imports STRING-BUFFER
  imports SUBSTITUTION

  syntax MInt{8}
  syntax MInt{256}
  syntax Exp ::= KVar | lambda(KVar, Exp) [binder] | apply(Exp, Exp)
  syntax KVar ::= "x" [token] | "y" [token]
  syntax KItem ::= "start"

  configuration <k> start </k>

  rule start
    => lambda(y, apply(x, y)):Exp [ y / x ]
    ~> (0 -Int 5) modInt (2 ^Int 64) ~> 3 ^%Int -1 7 ~> signExtendBitRangeInt(255, 4, 4)
    ~> substrString("naïve", 2, 4) ~> rfindChar("a,b;c", ",;", 2) ~> Base2String(255, 16)
    ~> StringBuffer2String((.StringBuffer +String "a") +String "b")
    ~> Int2Bytes(-129, BE, Signed) ~> String2Bytes("é") ~> Bytes2Hex(reverseBytes(b"ab"))
    ~> MInt2Signed(200p8 /sMInt 2p8) ~> 3p256 ^MInt 200p256 ~> b"abc"[1p256]
    ~> sqrtFloat(2.0f) ~> Float2Int(2.5) ~> String2Float("1e3")
    ~> range(makeList(100, 0) [ 98 <- 1 ], 97, 1) ~> updateMap(1 |-> 2, 1 |-> 3) ~> List2Set(ListItem(1) ListItem(1))
endmodule
