module UNDERSCORE-IN-INTEGER
  imports INT

  syntax Int ::= "ten" [function]
  rule ten => #token("1_0", "Int")
endmodule
