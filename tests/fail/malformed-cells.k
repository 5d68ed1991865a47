module MALFORMED-CELLS
  imports INT

  configuration
    <k> $PGM:K </k>
    <hollow> .Bag </hollow>
    <status exit=""> .K </status>
    <bags> <bag multiplicity="*"> 0 </bag> </bags>
endmodule
