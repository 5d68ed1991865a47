module MISUSED-FUNCTIONS
  imports BOOL
  imports INT

  configuration <k> $PGM:K </k> <count> 0 </count>

  syntax Name
  syntax Exp ::= wrap(Int) | loop(Int) [macro-rec] | guarded(Int) [macro]
  syntax Int ::= count() [function] | add(Int) [function, hook(INT.add)]
  rule [[ count() => N ]] <count> N </count>
  rule wrap(0) => wrap(count()) [anywhere]
  rule isName(0) => count() >Int 0
  rule guarded(N) => wrap(N) requires N >Int 0
  rule loop(N) => loop(N)
  rule 1 => loop(1)
  rule 2 => !_:Name
endmodule
