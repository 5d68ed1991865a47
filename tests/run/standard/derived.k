// The operations that the standard modules define by rules, rather than by hooks.
requires "rat.md"

module DERIVED
  imports ARRAY
  imports DOMAINS
  imports FLOAT
  imports MINT
  imports RAT
  imports STRING-BUFFER

  syntax KItem ::= "rationals" | "arrays" | "ranges" | "buffers" | "floats"
  syntax Array ::= "sample" [function]

  configuration <k> $PGM:K </k>

  rule rationals => 2 /Rat -6 ~> 1 /Rat 3 +Rat 2 /Rat 3 ~> 1 /Rat 2 -Rat 3 /Rat 4 ~> 2 /Rat 3 *Rat (9 /Rat 4)
                 ~> (-2 /Rat 3) ^Rat -3 ~> 0 /Rat 5 ~> 1 /Rat 3 <Rat 1 /Rat 2 ~> maxRat(-1 /Rat 2, -1) ~> gcdInt(-12, 18)

  rule sample => fillArray(makeArray(9, 0) [ 1 <- 5 ], 3, 2, 7) [ 4 <- undef ]
  rule arrays => sample [ 0 ] ~> sample [ 1 ] ~> sample [ 3 ] ~> sample [ 4 ] ~> sample [ 8 ]
              ~> 8 in_keys(sample) ~> 9 in_keys(sample)

  rule ranges => sminMInt(8) ~> smaxMInt(8) ~> uminMInt(8) ~> umaxMInt(8)
              ~> soverflowMInt(8, -129) ~> soverflowMInt(8, -128) ~> soverflowMInt(8, 127) ~> soverflowMInt(8, 128)
              ~> uoverflowMInt(8, -1) ~> uoverflowMInt(8, 255) ~> uoverflowMInt(8, 256)

  rule buffers => StringBuffer2String((.StringBuffer +String "a") +String "b")

  rule floats => sqrtFloat(6.25) ==Float 2.5 ~> isInfinite(-Infinity) ~> isInfinite(1.0e308) ~> isInfinite(NaN)
endmodule
