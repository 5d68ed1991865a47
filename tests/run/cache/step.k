module STEP
  imports INT

  syntax Int ::= "step" [function]
  rule step => 3
endmodule
