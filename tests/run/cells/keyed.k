// The key of a map of cells can have any sort, and can be the computation itself.
module KEYED
  imports INT
  configuration <tasks> <task multiplicity="*" type="Map" initial=""> <k> $PGM:K </k> <v> 0 </v> </task> </tasks>
  rule 0 => 1
  rule <v> 0 => 2 </v>
endmodule
