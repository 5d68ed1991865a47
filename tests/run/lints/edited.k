module EDITED
  imports INT

  syntax Int ::= limit() [function, total] | clamp(Int) [function, total]
  rule limit() => 10

  rule clamp(N) => N requires N <=Int limit()
  rule clamp(N) => 10 requires N >Int 10
endmodule
