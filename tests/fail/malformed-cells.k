module MALFORMED-CELLS
  imports INT

  configuration
    <k> $PGM:K </k>
    <hollow> .Bag </hollow>
    <status exit=""> .K </status>
endmodule
