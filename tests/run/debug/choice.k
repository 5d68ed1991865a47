module CHOICE
  imports DOMAINS

  syntax Place ::= "start" | "left" | "ditch" | "right" | "goal"
  syntax Int ::= twice(Int) [function, total]
  configuration <k> $PGM:Place </k>

  rule twice(N) => N +Int N
  rule start => left
  rule start => right
  rule left => ditch
  rule right => goal
endmodule
