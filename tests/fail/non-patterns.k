module NON-PATTERNS
  imports INT
  imports LIST

  syntax KItem ::= job(Int) | items(List) | half(Int) [macro]
  rule half(0) => job(0)
  rule job(N +Int 1) => N
  rule items(_Front ListItem(0) _Back) => .K
  rule <k> ... job(0) => .K </k>
  rule job(!_:Int) => .K
  rule job(1) => half(1)
  rule job(2) => 1 /Int 0
  rule _:Int => 0 [anywhere]
  rule job(3) => job(4) [simplification]
endmodule
