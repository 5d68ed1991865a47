module RANGES
  imports DOMAINS
  imports RANGEMAP

  syntax RangeMap ::= "memory" [function]
  rule memory => [0, 10) r|-> "code" [20, 30) r|-> "data"
endmodule
