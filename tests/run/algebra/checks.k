module CHECKS
  imports DOMAINS
  imports BYTES
  imports MINT

  syntax MInt{256}

  syntax KItem ::= check(Bool) | "ok" | drop(Int, Set) | rest(Set)
  rule check(true) => ok
  rule drop(X, SetItem(X) S) => rest(S)

  syntax Int ::= count(Set)  [function, total, no-evaluators]
               | weight(Int) [function, total, no-evaluators]
endmodule
