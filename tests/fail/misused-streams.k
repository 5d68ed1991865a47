module MISUSED-STREAMS
  imports INT
  imports LIST

  configuration <k> $PGM:K </k>
                <in stream="stdin"> .List </in>
                <out stream="stdout"> 0 </out>
                <log stream="syslog"> .List </log>

  rule <k> 0 => A +Int B </k> <in> ListItem(A) ListItem(B) => .List ... </in>
endmodule
