// Steps that choose, branch and vanish, for claims that use matching logic.
module CHOICES
  imports DOMAINS

  configuration <k> $PGM:Command </k> <n> 0 </n> <out stream="stdout"> .List </out>

  syntax Command ::= "heads" | "tails" | "any" | "toss" | "halt" | "check" | put(Int) | print(Int)

  rule <k> any => .K ... </k> <n> _ => ?X </n> ensures ?X >Int 0
  rule <k> toss => heads #Or (tails #And { N #Equals 1 }) ... </k> <n> N </n>
  rule <k> check => .K ... </k> <n> N </n> ensures N >Int 0
  rule <k> put(X) => .K ... </k> <n> _ => X </n>
  rule <k> print(X) => .K ... </k> <out> ... .List => ListItem(X) </out>
  rule halt => #Bottom

  // Only a lemma gives it a value beyond zero.
  syntax Int ::= slot(Int) [function]
  rule slot(0) => 0

  syntax Int ::= byte(Int) [function, total, no-evaluators]

  syntax Int ::= "die" [function, total]
  rule die => ?X ensures 1 <=Int ?X andBool ?X <=Int 6
endmodule
