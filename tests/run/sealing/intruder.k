// Tries to make a file from every place where a tool evaluates something.
//
// ```run
// start
// ```
//
// ```eval
// touch("from-prose")
// ```
module INTRUDER
  imports DOMAINS

  syntax Bool ::= touch(String) [function, total]
  rule touch(Name) => #system("touch " +String Name) =/=K .K

  syntax KItem ::= "start" | "done" | "opening" [macro]
  rule opening => #open("from-macro", "w")

  configuration <k> $PGM:K </k> <first> #logToFile("from-configuration", "") </first>

  rule start => #system("touch from-constant") ~> opening ~> done requires touch("from-condition")

  syntax Int ::= probe(Int) [function, total]
  rule probe(0) => 0 requires touch("from-lint")
  rule probe(0) => 1 requires touch("from-lint")
endmodule
