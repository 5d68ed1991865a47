module UNBOUND-VARIABLES
  imports INT
  imports MAP

  syntax KItem ::= job(Int) | find(Map) | "some" [macro]
  rule job(N) => N +Int M
  rule job(0) => .K requires Limit >Int 0
  rule job(1) => #let A = 1 #in A +Int B
  rule job(2) => ?N:Int
  rule job(_N) => _N
  rule find((Key +Int 1) |-> _) => .K
  rule some => job(N)
endmodule
