module GENERIC
  imports DOMAINS

  syntax {S} S ::= first(S, S) [function]
  rule first(One, _) => One

  syntax {S} String ::= describe(S) [function]
  rule describe(_:Int) => "a number"
  rule describe(_:Bool) => "a truth"
  rule describe(_) => "something else" [owise]

  syntax KItem ::= "go"
  rule go => first(1, 2) +Int 10 ~> notBool first(true, false) ~> first(1 ~> 2, 3)
          ~> describe(1) ~> describe(false) ~> describe("text") ~> describe(1 ~> 2)
endmodule
