requires "echo.k"

module WATCHED
  imports BOOL
  imports ECHO

  syntax Bool ::= "silent" [function] | printed(Int) [function]

  rule silent => notBool printed(3)
  rule [[ printed(N) => true ]] <out> ... ListItem(N) </out>
  rule printed(_) => false [owise]
endmodule
