module FAULTY-SYNTAX
  imports INT-SYNTAX

  syntax Exp ::= wrap(Unknown)
               | "(" Int ")" [bracket]
               | "[" List{Exp, ","} "]"
               | "a" [lefty]
               | "b" [left, left]
               | "c" [owise]
               | "d" [symbol, hook, total(yes)]
  syntax Exps ::= List{Exp, ","} | List{Exp, ";"}
  syntax Nest ::= List{Nest, ","}
  syntax {S} Box{S}

  syntax Word ::= r"[z-a]" [token] | r"{Letter}+" [token] | r"[0-9]+" [token, prec(7)]
  syntax lexical Loop = r"a{Loop}"

  syntax Egg ::= Hen
  syntax Hen ::= Egg

  syntax Sum ::= Sum "+" Sum [group(add)] > Sum "*" Sum [group(multiply)]
  syntax priority multiply > add divide
endmodule
