module AMBIGUITIES
  imports INT-SYNTAX

  syntax Exp ::= Int
               | Exp "+" Exp [symbol(plus)]
               | Exp "*" Exp
  syntax Stmt ::= "skip"
                | "if" Exp "then" Stmt
                | "if" Exp "then" Stmt "else" Stmt
  syntax Place ::= "home"
  syntax Key ::= "home"

  rule 1 + 2 + 3 + 4 + 5 => 0
  rule 1 + 2 * 3 => 0
  rule if 1 then if 2 then skip else skip => skip
  rule skip => home
endmodule
