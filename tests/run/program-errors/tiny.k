module TINY-SYNTAX
  imports DOMAINS-SYNTAX

  syntax Exp ::= Int | Id | "(" Exp ")" [bracket] | Exp "+" Exp | Exp "*" Exp [left]
  syntax Exp ::= Exp "<" Exp [non-assoc]
  syntax Stmt ::= Id "=" Exp ";" | "while" "(" Exp ")" "{" Stmts "}"
  syntax Stmts ::= List{Stmt, ""}
endmodule

module TINY
  imports TINY-SYNTAX

  configuration <k> $PGM:Stmts </k>
endmodule
