module FAULTY-CONFIGURATION
  imports INT-SYNTAX

  configuration
    <k> $PGM:K </k>
    <open> 0 </close>
    <twice> 0 </twice>
    <twice> 1 </twice>
    <elsewhere/>
    <generatedTop> 0 </generatedTop>
    <some multiplicity="+"> 0 </some>
    <keyless multiplicity="*" type="Map"> 0 </keyless>
    <changing> 0 => 1 </changing>
endmodule
