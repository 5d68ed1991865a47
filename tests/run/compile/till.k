module TILL-SYNTAX
  imports INT-SYNTAX

  syntax Order ::= "add" Int | "ask" | "share" Int | "quit" Int
                 | "dozens" Int [macro]
  syntax Orders ::= List{Order, ";"}
  syntax Int ::= square(Int) [function, symbol(square)]
endmodule

module TILL
  imports TILL-SYNTAX
  imports INT
  imports LIST
  imports STRING

  configuration <k> $PGM:Orders </k>
                <total parser="START, TILL-SYNTAX"> $START:Int </total>
                <status exit=""> 0 </status>
                <in stream="stdin"> .List </in>
                <out stream="stdout"> .List </out>

  // No step calls these.
  syntax Int ::= twelve(Int) [function] | half(Int) [function, symbol(half)]
  rule half(N) => N /Int 2
  rule twelve(N) => 12 *Int N
  rule square(N) => N *Int N
  rule dozens N => add twelve(N)

  rule <k> O:Order ; Os => O ~> Os ... </k>
  rule <k> .Orders => .K ... </k> <total> T </total> <out> ... .List => ListItem(T) ListItem("\n") </out>
  rule <k> add N => .K ... </k> <total> T => T +Int N </total>
  rule <k> ask => add N ... </k> <in> ListItem(N:Int) => .List ... </in>
  rule <k> share N => .K ... </k> <total> T => T /Int N </total>
  rule <k> quit N ~> _ => .K </k> <status> _ => N </status>
endmodule
