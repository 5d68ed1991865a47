// A token production over another sort covers that sort's tokens, and not its variables or rewrites.
module NAMES
  imports BOOL
  syntax Name ::= r"[a-z]+@" [token]
  syntax Var ::= Name [token]
  syntax KItem ::= name(Name) | var(Var)
  configuration <k> $PGM:Name </k>
  rule N:Name => name(N) ~> var(b@)
endmodule
