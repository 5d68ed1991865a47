module ECHO
  imports INT
  imports LIST
  imports STRING

  configuration <k> $PGM:Job </k> <in stream="stdin"> .List </in> <out stream="stdout"> .List </out>

  syntax Job ::= sum(Int, Int) | "greet" | "hold"

  rule <k> sum(0, Total) => .K </k> <out> ... .List => ListItem("total ") ListItem(Total) ListItem("\n") </out>
  rule <k> sum(N => N -Int 1, Total => Total +Int Next) </k> <in> ListItem(Next:Int) => .List ... </in>
    requires N >Int 0
  rule <k> greet => .K </k> <in> ListItem(Name:String) => .List ... </in> <out> ... .List => ListItem("hello " +String Name) </out>
  rule <k> hold => .K </k> <out> ... .List => ListItem(hold) ListItem("never") </out>
endmodule
