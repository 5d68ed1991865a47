module PATTERNS
  imports INT
  imports LIST

  configuration <k> $PGM:Job </k> <list> ListItem(10) ListItem(red) ListItem(30) </list>

  syntax Colour ::= "red" | "green" | "blue"
  syntax Job ::= mix(Colour, Colour) | get(Int) | has(Int, Int) | bump(Int) | "warm" | "yes"

  rule mix(red #Or green, (red #Or green) #as Second) => warm ~> Second
  rule <k> get(Index) => Item </k> <list> _ [ Index <- Item:Int ] </list>
  rule <k> has(Index, Item) => yes </k> <list> _ [ Index <- Item ] </list>
  rule <k> bump(Index) => .K </k> <list> _ [ Index <- (Item => Item +Int 1) ] </list>
endmodule
