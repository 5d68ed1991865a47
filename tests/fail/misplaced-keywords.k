require "json.md"

syntax Early

module FIRST
  syntax Exp ::= "one"
  imports INT
  syntax Exp ::= two | "three" [left] [strict]
  syntax Exp := "four"
  syntax Exp ::= "five" [prefer] "six"
  rul five => 1 + 2
  rule five => one
  sytnax Exp ::= "seven"

module MISPLACED-KEYWORDS
endmodule
