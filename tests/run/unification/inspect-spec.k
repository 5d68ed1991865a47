requires "inspect.k"

module INSPECT-SPEC
  imports BOOL
  imports INSPECT

  // This is false where the shape is a pair.
  claim <k> meet(_Any, dot) => true </k>
endmodule
