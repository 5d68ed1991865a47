// Rules that have one meaning only by the finer points of K's sort inference.
module LEEWAY
  imports DOMAINS

  syntax Exp ::= Int | Bool | next(Exp)
  syntax Command ::= "return" Exp
  syntax Signal ::= return(Int)

  configuration <k> $PGM:Exp </k>

  // `E` is an `Int`, as its other use needs, and `return(...)` is the signal.
  rule next(E:Exp) => return(E +Int 1)
  rule return(N:Int) => N ~> "signalled"
endmodule
