// Prints the numbers from $FROM down to 1, and exits with the number that is the program.
module ECHO
  imports DOMAINS

  configuration <k> $PGM:Int </k>
                <left> $FROM:Int </left>
                <out stream="stdout"> .List </out>
                <status exit=""> 0 </status>

  rule <left> N => N -Int 1 </left> <out> ... .List => ListItem(N) ListItem("\n") </out> requires N >Int 0
  rule <k> Status:Int => .K </k> <left> 0 </left> <status> _ => Status </status>
endmodule
