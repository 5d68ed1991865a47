module UNCLOSED-CELL
  imports DOMAINS

  configuration <k> $PGM:K </k>
                <names> .Map
                <log> .List </log>

  // A rule without cells is still read.
  rule 1 => 1 + 1
  rule <k> 2 => 3 </k> <names> .Map </names>
endmodule
