module MISPLACED-REWRITES
  imports BOOL
  imports INT

  configuration <k> $PGM:K </k> <count> 0 </count>

  syntax KItem ::= job(Int)
  syntax Int ::= count() [function]
  rule job(0)
  rule job(1) => job(2 => 3)
  rule job(2 => 3) #as _Whole
  rule job(3) => #fun(0)(0)
  rule job(N) => .K requires (N => 0) >Int 1
  rule job(?N) => .K
  rule [[ count() => N ]] <count> N => 0 </count>
  rule [[ job(4) => .K ]] <count> 0 </count>
endmodule
