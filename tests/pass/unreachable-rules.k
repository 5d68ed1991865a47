module UNREACHABLE-RULES
  imports DOMAINS

  syntax Int ::= f(Int) [function]
  rule f(N) => N
  rule f(0) => 1

  syntax Int ::= g(Int) [function]
  rule g(N) => 0 requires N <Int 10
  rule g(N) => 1 requires N >=Int 10
  rule g(_) => 2 [owise]

  syntax KItem ::= tick(Int) | "done"
  rule tick(A) => done requires A *Int 2 >Int 10 andBool A +Int 1 <Int 4
  rule tick(N) => tick(N -Int 1) requires N >Int 100 [priority(40)]
  rule tick(N) => done requires N >Int 200

  // Steps of one priority are a choice, and only one of these alternatives is taken away.
  rule tick(N) => tick(N +Int 1) requires N <Int 0
  rule tick(N) => done requires N <Int -5
  rule tick(500 #Or 50) => done
endmodule
