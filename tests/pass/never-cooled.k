module NEVER-COOLED
  imports DOMAINS

  syntax Exp ::= Int | Exp "+" Exp [strict] | check(Exp)
  syntax Stmt ::= Id "=" Exp ";" [strict]
                | "print" Exp ";" [strict]
                | "run" Stmt
  syntax KResult ::= Int

  context check(HOLE)
  context run HOLE

  rule A:Int + B:Int => A + B
  rule _ = _:Int ; => .K
  rule print _:Int ; => .K
endmodule
