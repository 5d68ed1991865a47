// A bare `symbol` gives a function its own name as its label, so it can stand in for the sort KResult.
module RESULTS
  imports INT
  imports BOOL

  syntax Exp ::= Int | Exp "+" Exp [seqstrict, left]
  syntax Bool ::= isKResult(K) [function, symbol]

  rule isKResult(_:Int) => true
  rule isKResult(_) => false [owise]
  rule A:Int + B:Int => A +Int B
endmodule
